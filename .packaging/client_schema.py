"""client_schema.py LANGUAGE: prints the one schema that the types of a client, `python` or `typescript`, come from."""

import json
import sys
from pathlib import Path

decision = json.loads(Path("docs/schemas/decision.json").read_text())
payload = json.loads(Path("docs/schemas/payload.json").read_text())
decision["$defs"]["EventName"] = {"type": "string", "enum": list(payload["$defs"])}

# Python's client takes the payload as keyword arguments, and needs no type for it.
if sys.argv[1] == "typescript":
    keys = payload["properties"]
    # The client takes the event as an argument.
    del keys["hook_event_name"]
    decision["$defs"]["Payload"] = {"type": "object", "properties": keys, "additionalProperties": True}
    # A key with no type holds any value, where the generator would assume an object.
    for key in [*decision["properties"].values(), *keys.values()]:
        if "type" not in key and "$ref" not in key:
            key["tsType"] = "unknown"
print(json.dumps(decision))
