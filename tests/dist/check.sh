#!/bin/sh
# Installs hookrun in each of the five ways, outside the checkout, and has each copy judge the demo's calls.
# The git install takes what is committed.
set -eu
checkout=$PWD dist=$PWD/target/dist
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -R docs/examples/demo "$scratch/demo"
# shellcheck source=tests/dist/client.sh
. tests/dist/client.sh

# try WAY FOLDER: FOLDER holds the installed program.
try() {
    test -x "$2/hookrun"
    env -i HOME="$scratch/home" HOOKRUN_SYSTEM_ROOT="$scratch/system" PATH="$2:/usr/bin:/bin" \
        sh "$scratch/demo/run.sh" >"$scratch/output"
    test "$(grep -c 'exit 2' "$scratch/output") $(grep -c 'exit 0' "$scratch/output")" = "3 1"
    echo "ok: $1"
}

# check_notices WAY FOLDER: FOLDER has the notices, which name every crate in the program and hold the authors' texts.
check_notices() {
    if [ "${NOTICES:-}" = no ]; then
        echo "skipped: the notices of the $1"
        return
    fi
    notices=$2/THIRD-PARTY-NOTICES.txt
    # The last two come from files that about.toml names, and are lost if such a file changes.
    for holder in 'Andrew Gallant' 'Chen Yuheng' 'ICU 58'; do
        grep -q "$holder" "$notices" || { echo "failed: the notices of the $1 lack $holder" >&2 && exit 1; }
    done
    if grep --invert-match --line-regexp --fixed-strings --file "$notices" "$scratch/crates"; then
        echo "failed: the notices of the $1 lack those crates" >&2
        exit 1
    fi
    echo "ok: the notices of the $1"
}

cargo tree --locked --edges normal,no-proc-macro --prefix none |
    sed -n '2,$s/^\([^ ]*\) v\([^ ]*\).*/  \1 \2/p' >"$scratch/crates"
test -s "$scratch/crates"
cargo package --locked --allow-dirty --no-verify --quiet
(cd "$dist" && sha256sum --check --quiet ./*.sha256)
cd "$scratch"

mkdir tarball
tar -C tarball --strip-components 1 -xzf "$dist"/*.tar.gz
test -f tarball/share/man/man1/hookrun-fire.1
try tarball "$scratch/tarball/bin"
check_notices tarball tarball/share/doc/hookrun

python3 -m venv wheel
wheel/bin/pip install --quiet --no-index --disable-pip-version-check "$dist"/*.whl
try wheel "$scratch/wheel/bin"
check_notices wheel wheel/lib/*/site-packages/hookrun-*.dist-info
ls wheel/lib/*/site-packages/hookrun/py.typed >/dev/null
set -- "$scratch/wheel/bin/python" "$checkout/tests/dist/client.py"
check_client "the Python client" "no force pushes" "$@"
rm wheel/bin/hookrun
check_client "the Python client without its program" "hookrun failed: its program is not installed" "$@"
wheel/bin/pip install --quiet --no-index --disable-pip-version-check --target vendored "$dist"/*.whl
check_client "the Python client after pip install --target" "no force pushes" PYTHONPATH="$scratch/vendored" "$@"

npm install --silent --offline --prefix npm "$dist"/*.tgz
try npm "$(cd npm && dirname "$(node -p 'require("hookrun").binaryPath')")"
test -x npm/node_modules/.bin/hookrun
check_notices "npm package" npm/node_modules/hookrun
check_node_client "the Node client" "no force pushes" "$scratch/npm"
rm npm/node_modules/hookrun/bin/hookrun
check_node_client "the Node client without its program" "hookrun failed: its program is not installed" "$scratch/npm"

# These two show that the sources are whole, which takes no optimizing. The second reuses the first's dependencies.
export CARGO_TARGET_DIR="$checkout/target/install" CARGO_PROFILE_DEV_DEBUG=0 CARGO_INCREMENTAL=0
cargo install --debug --locked --quiet --root git --git "file://$checkout"
try "cargo install --git" "$scratch/git/bin"

mkdir source
# Without -m the files have a date in the past, and cargo would take the program of an earlier run as current.
tar -C source --strip-components 1 -m -xzf "$checkout"/target/package/hookrun-*.crate
cargo install --debug --locked --quiet --root crate --path source
try "the packaged crate" "$scratch/crate/bin"
