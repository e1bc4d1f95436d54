#!/bin/sh
# Keeps the edit tools off secrets and off git's own files. It does not see what a shell command writes.
path=$(jq -er .tool_input.file_path) || exit 2

case $path in
    */.env.example) ;;
    */.env | */.env.* | */.git/*)
        echo "$path is protected; ask the user to change it" >&2
        exit 2
        ;;
esac
