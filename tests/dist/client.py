"""Prints what the installed client makes of a force push. Run it in docs/examples/demo."""

from hookrun import Session

with Session(flags=["--config=claude:settings.json"]) as session:
    print(session.before_tool("Bash", {"command": "git push --force"}).refusal)
