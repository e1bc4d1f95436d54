#!/bin/sh
# Sends the agent back to work while ./test.sh fails. Put your own test command in its place.

# Once is enough: an agent that cannot fix the tests must be able to say so.
[ "$(jq .stop_hook_active)" = true ] && exit 0

if ! output=$(sh ./test.sh 2>&1); then
    printf 'The tests fail:\n%s\n' "$output" | tail -n 40 >&2
    exit 2
fi
