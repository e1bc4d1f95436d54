#!/bin/sh
# Formats a JSON file after an edit, and tells the model if it broke one. Add a branch for each of your formatters.
path=$(jq -r .tool_input.file_path)

case $path in
    *.json)
        if ! formatted=$(jq . "$path" 2>&1); then
            echo "$path is not valid JSON: $formatted" >&2
            exit 2
        fi
        printf '%s\n' "$formatted" >"$path"
        echo '{"hookSpecificOutput":{"hookEventName":"PostToolUse","additionalContext":"The file was formatted"}}'
        ;;
esac
