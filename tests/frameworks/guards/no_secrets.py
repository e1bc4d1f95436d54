"""A guard written with cchooks: the project's `secrets` folder is neither read nor written."""

import os

from cchooks import PreToolUseContext, create_context

context = create_context()
assert isinstance(context, PreToolUseContext)
if context.tool_input["file_path"].startswith(os.environ["CLAUDE_PROJECT_DIR"] + "/secrets/"):
    context.output.deny(reason="cchooks: secrets are off limits")
