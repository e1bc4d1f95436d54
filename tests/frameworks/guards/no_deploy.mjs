// A guard written with cc-hooks-ts: no deploys.
import { defineHook, runHook } from "cc-hooks-ts";

const hook = defineHook({
  trigger: { PreToolUse: { Bash: true } },
  run: (context) => {
    if (context.input.tool_input.command.includes("deploy")) {
      return context.blockingError("cc-hooks-ts: no deploys");
    }
    return context.success();
  },
});
await runHook(hook);
