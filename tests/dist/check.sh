#!/bin/sh
# Installs hookrun in each of the five ways, outside the checkout, and has each copy judge the demo's calls.
# The git install takes what is committed.
set -eu
checkout=$PWD dist=$PWD/target/dist
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -R docs/examples/demo "$scratch/demo"

# try WAY FOLDER: FOLDER holds the installed program.
try() {
    test -x "$2/hookrun"
    env -i HOME="$scratch/home" HOOKRUN_SYSTEM_ROOT="$scratch/system" PATH="$2:/usr/bin:/bin" \
        sh "$scratch/demo/run.sh" >"$scratch/output"
    test "$(grep -c 'exit 2' "$scratch/output") $(grep -c 'exit 0' "$scratch/output")" = "3 1"
    echo "ok: $1"
}

cargo package --locked --allow-dirty --no-verify --quiet
(cd "$dist" && sha256sum --check --quiet ./*.sha256)
cd "$scratch"

mkdir tarball
tar -C tarball --strip-components 1 -xzf "$dist"/*.tar.gz
test -f tarball/share/man/man1/hookrun-fire.1
try tarball "$scratch/tarball/bin"

python3 -m venv wheel
wheel/bin/pip install --quiet --no-index --disable-pip-version-check "$dist"/*.whl
try wheel "$scratch/wheel/bin"

npm install --silent --offline --prefix npm "$dist"/*.tgz
try npm "$(cd npm && dirname "$(node -p 'require("hookrun").binaryPath')")"
test -x npm/node_modules/.bin/hookrun

export CARGO_TARGET_DIR="$checkout/target/install"
cargo install --locked --quiet --root git --git "file://$checkout"
try "cargo install --git" "$scratch/git/bin"

mkdir source
tar -C source --strip-components 1 -xzf "$checkout"/target/package/hookrun-*.crate
cargo install --locked --quiet --root crate --path source
try "the packaged crate" "$scratch/crate/bin"
