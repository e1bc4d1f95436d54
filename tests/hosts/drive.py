"""drive.py HOST CLIENT PROJECT TOOL INPUT: one turn of a real client, with a mock in the model's place.

The mock asks for one call of TOOL and then ends the turn. The client has a scratch home, a dummy key and a network
namespace with only loopback. Prints the requests that the model received, as a JSON list.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, NamedTuple, Optional

Json = dict[str, Any]
PROMPT = "Make the call."


class Call(NamedTuple):
    tool: str
    input: str


class Turn(NamedTuple):
    call: Call
    project: Path
    home: Path
    url: str


class Client(NamedTuple):
    is_for_the_model: Callable[[str], bool]
    """By the request's path."""
    events: Callable[[Optional[Call], Json], list[Json]]
    """A streamed reply to a request: the call, or with none the end of the turn."""
    prepare: Callable[[Turn], tuple[list[str], dict[str, str]]]
    """Writes the client's settings, and gives its arguments and variables."""


def claude_events(call: Optional[Call], request: Json) -> list[Json]:
    number, usage = len(request["messages"]), {"input_tokens": 1, "output_tokens": 1}
    opening: Json = {"type": "text", "text": ""}
    delta = {"type": "text_delta", "text": "done"}
    if call:
        opening = {"type": "tool_use", "id": "toolu_01", "name": call.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": call.input}
    head = {"id": f"msg_{number:02}", "type": "message", "role": "assistant", "model": request["model"]}
    return [
        {"type": "message_start", "message": {**head, "content": [], "stop_reason": None, "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": opening},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def prepare_claude(turn: Turn) -> tuple[list[str], dict[str, str]]:
    quiet = ["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_AUTOUPDATER", "DISABLE_TELEMETRY"]
    variables = {"ANTHROPIC_API_KEY": "dummy", "ANTHROPIC_BASE_URL": turn.url, **dict.fromkeys(quiet, "1")}
    variables.update(dict.fromkeys(["CLAUDE_CODE_TMPDIR", "XDG_RUNTIME_DIR"], str(turn.home / "tmp")))
    return ["-p", PROMPT, "--permission-mode", "default", "--allowedTools", turn.call.tool], variables


def codex_events(call: Optional[Call], request: Json) -> list[Json]:
    number = len(request["input"])
    item: Json = {"type": "message", "role": "assistant", "id": f"msg_{number}"}
    item["content"] = [{"type": "output_text", "text": "done"}]
    if call:
        # A patch is bare text; every other tool takes JSON.
        kind, key = ("function_call", "arguments") if call.input.startswith("{") else ("custom_tool_call", "input")
        item = {"type": kind, "name": call.tool, key: call.input, "call_id": "call_1"}
    response = {"response": {"id": f"resp_{number}"}}
    done = {"type": "response.output_item.done", "item": item}
    return [{"type": "response.created", **response}, done, {"type": "response.completed", **response}]


def prepare_codex(turn: Turn) -> tuple[list[str], dict[str, str]]:
    switched_off = ["check_for_update_on_startup", "analytics.enabled", "feedback.enabled"]
    switched_off += [f"features.{name}" for name in ("apps", "plugins", "daemon_auto_start", "daemon_updates")]
    provider = {"name": "mock", "base_url": f"{turn.url}/v1", "env_key": "MOCK_API_KEY", "wire_api": "responses"}
    settings = {
        # Codex offers `apply_patch` only to a model that it knows.
        "model": "gpt-5.5",
        "model_provider": "mock",
        "approval_policy": "never",
        "sandbox_mode": "workspace-write",
        "otel.exporter": "none",
        "otel.metrics_exporter": "none",
        f"projects.{json.dumps(str(turn.project))}.trust_level": "trusted",
        **{f"model_providers.mock.{key}": value for key, value in provider.items()},
        **dict.fromkeys(switched_off, False),
    }
    write(turn.home / ".codex/config.toml", "".join(f"{k} = {json.dumps(v)}\n" for k, v in settings.items()))
    arguments = ["exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust", PROMPT]
    return arguments, {"CODEX_HOME": str(turn.home / ".codex"), "MOCK_API_KEY": "dummy"}


def gemini_reply(part: Json) -> Json:
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2}
    return {"candidates": [candidate], "usageMetadata": usage, "totalTokens": 1}


def gemini_events(call: Optional[Call], _: Json) -> list[Json]:
    if call:
        return [gemini_reply({"functionCall": {"name": call.tool, "args": json.loads(call.input)}})]
    return [gemini_reply({"text": "done"})]


def prepare_gemini(turn: Turn) -> tuple[list[str], dict[str, str]]:
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "general": dict.fromkeys(["enableAutoUpdate", "enableAutoUpdateNotification"], False),
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
    }
    write(turn.home / ".gemini/settings.json", json.dumps(settings))
    write(turn.home / ".gemini/trustedFolders.json", json.dumps({str(turn.project): "TRUST_FOLDER"}))
    variables = {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": turn.url, "GEMINI_CLI_NO_RELAUNCH": "true"}
    return ["--model", "gemini-2.5-flash", "--approval-mode", "yolo", "--prompt", PROMPT], variables


CLIENTS = {
    "claude": Client(lambda path: path.split("?")[0] == "/v1/messages", claude_events, prepare_claude),
    "codex": Client(lambda _: True, codex_events, prepare_codex),
    "gemini": Client(lambda path: ":streamGenerateContent" in path, gemini_events, prepare_gemini),
}


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def serve(host: str, call: Call, requests: list[Json]) -> str:
    client, pending = CLIENTS[host], [call]

    class Mock(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            # Gemini CLI also counts tokens, and Claude Code asks side questions, which offer no tools.
            status, kind, body = (
                200 if host == "gemini" else 404,
                "application/json",
                json.dumps(gemini_reply({"text": "{}"})),
            )
            if client.is_for_the_model(self.path):
                requests.append(request)
                is_the_turn = host != "claude" or request.get("tools")
                status, kind, body = 200, "text/event-stream", ""
                for event in client.events(pending.pop() if pending and is_the_turn else None, request):
                    body += (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, format: str, *args: Any) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Mock)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def main(host: str, program: str, project: str, tool: str, tool_input: str) -> None:
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("this network namespace has more than loopback")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    call = Call(tool, tool_input)
    requests: list[Json] = []
    with tempfile.TemporaryDirectory() as home:
        os.mkdir(f"{home}/tmp")
        arguments, variables = CLIENTS[host].prepare(Turn(call, Path(project), Path(home), serve(host, call, requests)))
        variables.update(PATH=os.environ["PATH"], HOME=home, TMPDIR=f"{home}/tmp")
        command = ["timeout", "--signal=KILL", "60", program, *arguments]
        subprocess.run(command, cwd=project, env=variables, stdin=subprocess.DEVNULL, stdout=sys.stderr)
    print(json.dumps(requests))


if __name__ == "__main__":
    if sys.argv[1] == "--isolated":
        main(*sys.argv[2:])
    else:
        as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
        os.execvp("unshare", ["unshare", "--net", *as_root, sys.executable, __file__, "--isolated", *sys.argv[1:]])
