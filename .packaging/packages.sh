# shellcheck shell=sh
# The functions that make the packages, for dist.sh and dist-all.sh. Reading this file empties target/dist.
#
# SYSTEM is linux, darwin or win32, and CPU is x64 or arm64, as npm names them.

out=$PWD/target/dist
stage=$PWD/target/stage
tools=${TOOLS:-target/tools}
python=$tools/python/bin/python
version=$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
description=$(sed -n 's/^description = "\(.*\)"/\1/p' Cargo.toml)
rm -rf "$out" "$stage"
mkdir -p "$out" "$stage"

# put_notices SYSTEM CPU FOLDER: writes the licences of the crates in that platform's program.
put_notices() {
    [ "${NOTICES:-}" != no ] || return 0
    case $1-$2 in
        linux-x64) triple=x86_64-unknown-linux-gnu ;;
        linux-arm64) triple=aarch64-unknown-linux-gnu ;;
        darwin-x64) triple=x86_64-apple-darwin ;;
        darwin-arm64) triple=aarch64-apple-darwin ;;
        win32-x64) triple=x86_64-pc-windows-gnu ;;
    esac
    if [ ! -f "$stage/$triple.txt" ]; then
        # Its warning that hookrun has no licence is expected.
        # With --frozen the texts come from the crates' own files alone, so all must be here first.
        cargo fetch --locked --quiet
        "$tools/bin/cargo-about" generate --frozen --target "$triple" --config .packaging/notices/about.toml \
            --output-file "$stage/$triple.txt" .packaging/notices/template.hbs
    fi
    cp "$stage/$triple.txt" "$3/THIRD-PARTY-NOTICES.txt"
}

# make_archive BINARY SYSTEM CPU
make_archive() {
    case $3 in
        x64) processor=x86_64 ;;
        *) processor=aarch64 ;;
    esac
    if [ "$2" = win32 ]; then
        name=hookrun-$version-$processor-windows
        archive=$name.zip
        mkdir "$stage/$name"
        cp "$1" README.md "$stage/$name"
        put_notices "$2" "$3" "$stage/$name"
        "$python" -m zipfile --create "$out/$archive" "$stage/$name"
    else
        name=hookrun-$version-$processor-$2
        archive=$name.tar.gz
        sh .packaging/install.sh "$1" "$stage/$name" >/dev/null
        mkdir -p "$stage/$name/share/doc/hookrun"
        cp README.md "$stage/$name/share/doc/hookrun"
        put_notices "$2" "$3" "$stage/$name/share/doc/hookrun"
        tar -C "$stage" -czf "$out/$archive" "$name"
    fi
    if command -v sha256sum >/dev/null; then
        (cd "$out" && sha256sum "$archive" >"$archive.sha256")
    else
        (cd "$out" && shasum -a 256 "$archive" >"$archive.sha256")
    fi
}

# make_wheel BINARY SYSTEM CPU
make_wheel() {
    # The Linux program is static, so it suits glibc and musl alike.
    case $2-$3 in
        linux-x64) tags='manylinux_2_17_x86_64 manylinux2014_x86_64 musllinux_1_1_x86_64' ;;
        linux-arm64) tags='manylinux_2_17_aarch64 manylinux2014_aarch64 musllinux_1_1_aarch64' ;;
        darwin-x64) tags=macosx_11_0_x86_64 ;;
        darwin-arm64) tags=macosx_11_0_arm64 ;;
        win32-x64) tags=win_amd64 ;;
    esac
    folder=$stage/wheel-$2-$3
    information=$folder/hookrun-$version.dist-info
    mkdir -p "$information" "$folder/hookrun" "$folder/hookrun-$version.data/scripts"
    cp "$1" "$folder/hookrun-$version.data/scripts"
    cp .packaging/python/hookrun/*.py .packaging/python/hookrun/py.typed "$folder/hookrun"
    put_notices "$2" "$3" "$information"
    {
        printf 'Metadata-Version: 2.1\nName: hookrun\nVersion: %s\nSummary: %s\n' "$version" "$description"
        printf 'Requires-Python: >=3.9\nDescription-Content-Type: text/markdown\n\n'
        cat README.md
    } >"$information/METADATA"
    {
        printf 'Wheel-Version: 1.0\nGenerator: hookrun\nRoot-Is-Purelib: false\n'
        for tag in $tags; do
            echo "Tag: py3-none-$tag"
        done
    } >"$information/WHEEL"
    "$python" -m wheel pack --dest-dir "$out" "$folder" >/dev/null
}

# make_npm_package NAME TEMPLATE [BINARY SYSTEM CPU]
# An npm package is a tarball of a folder named `package`, so making one takes no Node.
make_npm_package() {
    folder=$stage/npm-$1/package
    mkdir -p "$folder"
    cp README.md .packaging/npm/*.d.ts .packaging/npm/*.js "$folder"
    if [ $# -gt 2 ]; then
        mkdir "$folder/bin"
        cp "$3" "$folder/bin"
        put_notices "$4" "$5" "$folder"
    fi
    sed -e "s|@NAME@|$1|" -e "s|@VERSION@|$version|" -e "s|@DESCRIPTION@|$description|" \
        -e "s|@PROGRAM@|$(basename "${3:-none}")|" -e "s|@SYSTEM@|${4:-}|" -e "s|@CPU@|${5:-}|" \
        ".packaging/npm/$2.json" >"$folder/package.json"
    tar -C "$stage/npm-$1" -czf "$out/$1-$version.tgz" package
}
