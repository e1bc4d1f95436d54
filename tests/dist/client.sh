# shellcheck shell=sh
# For check.sh and check-all.sh, which have a copy of the demo in $scratch/demo.

# check_client WHAT REFUSAL COMMAND...: the command prints the refusal for a force push. No hookrun is on its PATH.
check_client() {
    what=$1 refusal=$2
    shift 2
    printed=$(cd "${scratch:?}/demo" &&
        env -i HOME="$scratch/home" HOOKRUN_SYSTEM_ROOT="$scratch/system" PATH=/usr/bin:/bin "$@" 2>&1) || :
    case $printed in
        *"Denied: $refusal"*) echo "ok: $what" ;;
        *) echo "failed: $what: $printed" >&2 && exit 1 ;;
    esac
}

# check_node_client WHAT REFUSAL PREFIX: npm has installed the package in PREFIX.
check_node_client() {
    cat >"$3/client.mjs" <<'END'
import { Session, binaryPath } from "hookrun";
const session = new Session({ flags: ["--config=claude:settings.json"] });
console.log((await session.beforeTool("Bash", { command: "git push --force" })).refusal, binaryPath);
END
    check_client "$1" "$2" "$(node -p process.execPath)" "$3/client.mjs"
}
