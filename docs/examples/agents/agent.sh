#!/bin/sh
# An agent's turn with hooks. Usage: agent.sh PROMPT [COMMAND...]. It needs jq.
#
# The commands stand in for a model, which asks to run each and then tries to stop.
shown_notices='[]'

get() { printf %s "$decision" | jq -rc --argjson shown "$shown_notices" "$1"; }

# fire EVENT FIELDS: passes on what is for the model and the user, and sets $code and $decision.
fire() {
    decision=$(printf %s "$2" | jq '. + {session_id: "example", cwd: env.PWD}' | hookrun fire "$1" --project . 2>/dev/null)
    code=$?
    case $code in
        0 | 2 | 3) ;;
        *)
            echo "user: hookrun failed on $1"
            decision='{"reason": "the hooks could not run"}'
            return
            ;;
    esac
    get '(.context + .feedback)[] | "model: " + .'
    get "(.messages + ([.notices[].message] - \$shown))[] | \"user: \" + ."
    shown_notices=$(get "\$shown + [.notices[].message]")
    if [ "$(get '.halt != null')" = true ]; then
        get '"user: halted: " + .halt'
        exit 0
    fi
}

user_agrees() {
    get '"user: allow it? " + (.reason // "")'
    read -r answer && [ "$answer" = y ]
}

run_tool() {
    call=$(jq -n --arg command "$1" '{tool_name: "Bash", tool_input: {command: $command}}')
    fire PreToolUse "$call"
    # Only 0 lets a call through, or the user's yes after a 3.
    if [ "$code" != 0 ] && ! { [ "$code" = 3 ] && user_agrees; }; then
        get '"model: denied: " + (.reason // "the user said no")'
        return
    fi
    call=$(printf %s "$call" | jq --argjson new "$(get '.updated_input | tojson')" '.tool_input = ($new // .tool_input)')
    if result=$(sh -c "$(printf %s "$call" | jq -r .tool_input.command)" </dev/null); then
        event=PostToolUse key=tool_response
    else
        event=PostToolUseFailure key=error
    fi
    fire $event "$(printf %s "$call" | jq --arg key $key --arg result "$result" '.[$key] = $result')"
    [ "$(get '.updated_result_text == null')" = true ] || result=$(get .updated_result_text)
    printf 'model: result: %s\n' "$result"
}

fire UserPromptSubmit "$(jq -n --arg prompt "$1" '{prompt: $prompt}')"
if [ "$code" != 0 ]; then
    get '"user: prompt refused: " + .reason'
    exit 0
fi
shift
for command; do
    run_tool "$command"
done
# On Stop only 2 means keep working. The limit is for a hook that never relents.
for is_active in false true true true true; do
    fire Stop "{\"stop_hook_active\": $is_active}"
    [ "$code" = 2 ] || break
    get '"model: keep working: " + .reason'
done
echo "user: done"
