#!/bin/sh
# The user's hook in the clients' tests. It keeps its payload, and stalls on a call that has the word "stall".
cat >"$HOME/payload"
if grep -q '"stall"' "$HOME/payload"; then
    echo "$$" >"$HOME/pid.new"
    mv "$HOME/pid.new" "$HOME/pid"
    exec sleep 600
fi
