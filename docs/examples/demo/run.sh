#!/bin/sh
# Four calls against three files, each in another agent's format.
cd "$(dirname "$0")" || exit 1

call() {
    echo "$1 $2"
    # The decision on stdout is for programs. A deny's reason is on stderr too.
    reason=$(echo "{\"tool_name\":\"$1\",\"tool_input\":$2}" |
        hookrun fire PreToolUse --project . \
            --config claude:settings.json --config jan:agent.toml --config agents:hooks.json 2>&1 >/dev/null)
    echo "  exit $?: ${reason:-go ahead}"
}

call Bash '{"command":"git push --force"}'
call Bash '{"command":"rm -rf infra/"}'
call Write '{"file_path":".env","content":"KEY=1"}'
call Bash '{"command":"cargo test"}'
