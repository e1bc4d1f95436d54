#!/bin/sh
# One hook for every event of the example agents' turn, with each kind of answer.
answer() { echo "{\"hookSpecificOutput\":{\"hookEventName\":\"$1\",$2}}"; }

case $1:$(cat) in
    UserPromptSubmit:*secret*) echo 'the prompt holds a secret' >&2 && exit 2 ;;
    UserPromptSubmit:*) echo 'the branch is main' ;;
    PreToolUse:*infra/*) echo 'infra/ is managed by terraform' >&2 && exit 2 ;;
    PreToolUse:*deploy*) answer "$1" '"permissionDecision":"ask","permissionDecisionReason":"this deploys"' ;;
    PreToolUse:*draft*) answer "$1" '"updatedInput":{"command":"echo final"}' ;;
    PreToolUse:*crash*) exit 1 ;;
    PostToolUse:*token=*) answer "$1" '"updatedToolOutput":{"stdout":"[hidden]","stderr":"","interrupted":false}' ;;
    PostToolUse:*typo*) echo 'the output has a typo' >&2 && exit 2 ;;
    PostToolUse:*goodbye*) echo '{"continue":false,"stopReason":"the budget is spent"}' ;;
    PostToolUseFailure:*) answer "$1" '"additionalContext":"try another way"' ;;
    Stop:*'"stop_hook_active":false'*) echo 'run the tests first' >&2 && exit 2 ;;
esac
