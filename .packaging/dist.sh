#!/bin/sh
# dist.sh BINARY MATURIN [RUSTC-FLAG...]: writes the tarball, the npm package and the wheel to target/dist.
set -eu
binary=$1 maturin=$2
shift 2

version=$("$binary" --version | cut -d ' ' -f 2)
system=$(uname -s | tr '[:upper:]' '[:lower:]')
case $(uname -m) in
    x86_64) cpu=x64 ;;
    aarch64 | arm64) cpu=arm64 ;;
    *) cpu=$(uname -m) ;;
esac
name=hookrun-$version-$(uname -m)-$system
out=$PWD/target/dist stage=$PWD/target/stage
rm -rf "$out" "$stage"
mkdir -p "$out" "$stage/package/bin"

sh .packaging/install.sh "$binary" "$stage/$name" >/dev/null
mkdir -p "$stage/$name/share/doc/hookrun"
cp README.md "$stage/$name/share/doc/hookrun"
tar -C "$stage" -czf "$out/$name.tar.gz" "$name"
if command -v sha256sum >/dev/null; then digest=sha256sum; else digest='shasum -a 256'; fi
(cd "$out" && $digest "$name.tar.gz" >"$name.tar.gz.sha256")

# An npm package is a tarball of a folder named `package`, so making one takes no Node.
cp README.md .packaging/npm/index.js .packaging/npm/index.d.ts "$stage/package"
cp "$binary" "$stage/package/bin"
sed -e "s/@VERSION@/$version/" -e "s/@SYSTEM@/$system/" -e "s/@CPU@/$cpu/" .packaging/npm/package.json \
    >"$stage/package/package.json"
tar -C "$stage" -czf "$out/hookrun-$version.tgz" package

"$maturin" build --locked --release --bindings bin --target-dir target/wheel --out "$out" -- "$@"
ls -l "$out"
