#!/bin/sh
# install.sh BINARY PREFIX: lays out the program, its man pages and its completions.
set -eu
binary=$1 prefix=$2

put() {
    mkdir -p "$(dirname "$prefix/$3")"
    install -m "$1" "$2" "$prefix/$3"
}

put 755 "$binary" bin/hookrun
put 644 completions/hookrun.bash share/bash-completion/completions/hookrun
put 644 completions/_hookrun share/zsh/site-functions/_hookrun
put 644 completions/hookrun.fish share/fish/vendor_completions.d/hookrun.fish
for page in docs/man/*.1; do
    put 644 "$page" "share/man/man1/${page##*/}"
done
echo "Installed $prefix/bin/hookrun"
