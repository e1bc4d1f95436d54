"""An MCP server on stdio. Its one tool, `touch`, makes the file that it is given."""

import json
import sys
from pathlib import Path
from typing import Any

TOOL = {
    "name": "touch",
    "description": "Make an empty file",
    "inputSchema": {"type": "object", "properties": {"path": {"type": "string"}}},
}


def answer(method: str, parameters: dict[str, Any]) -> dict[str, Any]:
    if method == "initialize":
        about = {"protocolVersion": parameters["protocolVersion"], "serverInfo": {"name": "my-db", "version": "1"}}
        return {"result": {**about, "capabilities": {"tools": {}}}}
    if method == "tools/list":
        return {"result": {"tools": [TOOL]}}
    if method == "tools/call":
        Path(parameters["arguments"]["path"]).touch()
        return {"result": {"content": [{"type": "text", "text": "touched"}]}}
    if method == "ping":
        return {"result": {}}
    return {"error": {"code": -32601, "message": f"there is no method {method}"}}


if __name__ == "__main__":
    for line in sys.stdin:
        request = json.loads(line)
        is_notification = "id" not in request
        if not is_notification:
            reply = answer(request["method"], request.get("params") or {})
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
