#!/bin/sh
# dist-all.sh BINARY: builds for the four other platforms, and writes the packages of all five to target/dist.
# BINARY is the program for x86-64 Linux. Run this through cross.sh. PROFILE=dev gives quick builds to try it with.
set -eu
if [ "$(uname -sm)" != "Linux x86_64" ]; then
    echo "This needs an x86-64 Linux machine. \`make dist\` gives the packages for this one." >&2
    exit 1
fi
# shellcheck source=.packaging/packages.sh
. .packaging/packages.sh

if [ "${PROFILE:=release}" = dev ]; then
    folder_of_profile=debug standard_library=-Zbuild-std
else
    folder_of_profile=$PROFILE standard_library=-Zbuild-std=std,panic_abort
fi

# package BINARY SYSTEM CPU
package() {
    make_archive "$@"
    make_wheel "$@"
    make_npm_package "hookrun-$2-$3" native "$@"
}

# build CARGO TARGET [RUSTC-FLAG...]: prints the folder that holds the program.
build() {
    cargo=$1 target=$2
    shift 2
    "$cargo" rustc --locked --profile "$PROFILE" "$standard_library" --target "$target" --bin hookrun -- "$@" >&2 &&
        echo "$CARGO_TARGET_DIR/$target/$folder_of_profile"
}

package "$1" linux x64
built=$(build cargo aarch64-unknown-linux-gnu -Ctarget-feature=+crt-static -Crelocation-model=static)
package "$built/hookrun" linux arm64
built=$(build cargo x86_64-pc-windows-gnu)
package "$built/hookrun.exe" win32 x64
built=$(build cargo-zigbuild aarch64-apple-darwin)
package "$built/hookrun" darwin arm64
built=$(build cargo-zigbuild x86_64-apple-darwin)
package "$built/hookrun" darwin x64

make_npm_package hookrun any-platform
ls -l "$out"
