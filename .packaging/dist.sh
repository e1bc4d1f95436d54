#!/bin/sh
# dist.sh BINARY: writes this machine's archive, wheel and npm package to target/dist.
set -eu
# shellcheck source=.packaging/packages.sh
. .packaging/packages.sh

system=$(uname -s | tr '[:upper:]' '[:lower:]')
case $(uname -m) in
    x86_64) cpu=x64 ;;
    aarch64 | arm64) cpu=arm64 ;;
    *) echo "There are packages for x86-64 and arm64 only. Use \`make install\`." >&2 && exit 1 ;;
esac

make_archive "$1" "$system" "$cpu"
make_wheel "$1" "$system" "$cpu"
make_npm_package hookrun native "$1" "$system" "$cpu"
ls -l "$out"
