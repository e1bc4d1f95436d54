#!/bin/sh
# cross.sh COMMAND [ARGUMENT...]: runs the command with a toolchain that can build for the other platforms.
#
# It is a copy of this machine's Rust with the standard library's source, for `-Zbuild-std`, and zig to link for macOS.
# They are installed once, in $TOOLS. docs/architecture.md lists the system packages that are needed too.
set -eu
mkdir -p "${TOOLS:=target/tools}"
tools=$(cd "$TOOLS" && pwd)
version=$(rustc --version | cut -d ' ' -f 2)
rust=$tools/rust-$version

if [ ! -d "$rust" ]; then
    sysroot=$(rustc --print sysroot)
    rm -rf "$rust.new"
    mkdir "$rust.new"
    cp -a "$sysroot/bin" "$sysroot/lib" "$rust.new"
    if [ ! -d "$rust.new/lib/rustlib/src" ]; then
        micromamba create --yes --quiet --no-deps --prefix "$rust.new/source" --channel conda-forge "rust-src=$version"
        cp -RL "$rust.new/source/lib/rustlib/src" "$rust.new/lib/rustlib"
    fi
    mv "$rust.new" "$rust"
fi
if [ ! -x "$tools/zig/bin/cargo-zigbuild" ]; then
    python3 -m venv "$tools/zig"
    "$tools/zig/bin/pip" install --quiet ziglang==0.17.1 cargo-zigbuild==0.24.1
fi

export PATH="$rust/bin:$tools/zig/bin:$PATH"
# A stable compiler accepts -Zbuild-std only with this.
export RUSTC_BOOTSTRAP=1
# Without it the program that strips a macOS binary cannot start, and rustc only warns.
export LD_LIBRARY_PATH="$rust/lib"
# Without it the binary asks for macOS 15.
export MACOSX_DEPLOYMENT_TARGET=11.0
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$PWD/target/cross}"
exec "$@"
