"""A scripted model on loopback. It speaks the APIs of Anthropic, Google, and both of OpenAI's."""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Optional, Union

Json = dict[str, Any]
PROMPT = "Follow the script."


@dataclass
class Call:
    tool: str
    input: Union[Json, str]
    """Text is a patch, for a tool that takes no JSON."""
    namespace: Optional[str] = None
    """Codex groups the tools of an MCP server."""


Step = Union[Call, None, Callable[[], None]]
"""A call to ask for, `None` to end the turn, or something to do before the next step."""


@dataclass
class Script:
    steps: list[Step]
    requests: list[Json] = field(default_factory=list)
    """What the model was sent in the conversation itself."""

    def next_call(self, request: Json) -> Optional[Call]:
        # Clients also ask side questions, such as for a title. Those offer no tools.
        if not request.get("tools") or PROMPT not in json.dumps(request):
            return None
        self.requests.append(request)
        while self.steps:
            step = self.steps.pop(0)
            if not callable(step):
                return step
            step()
        return None


def stream(events: list[Json]) -> str:
    text = ""
    for event in events:
        if "type" in event:
            text += f"event: {event['type']}\n"
        text += f"data: {json.dumps(event)}\n\n"
    return text


def anthropic_reply(call: Optional[Call], number: int, request: Json) -> str:
    block: Json = {"type": "text", "text": ""}
    delta = {"type": "text_delta", "text": "done"}
    if call:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": call.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call.input)}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": request["model"]}
    return stream(
        [
            {"type": "message_start", "message": {**message, "content": [], "stop_reason": None, "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage},
            {"type": "message_stop"},
        ]
    )


def responses_reply(call: Optional[Call], number: int) -> str:
    item: Json
    if call is None:
        content = [{"type": "output_text", "text": "done"}]
        item = {"type": "message", "role": "assistant", "id": f"msg_{number}", "content": content}
    elif isinstance(call.input, str):
        item = {"type": "custom_tool_call", "name": call.tool, "input": call.input, "call_id": f"call_{number}"}
    else:
        item = {"type": "function_call", "name": call.tool, "call_id": f"call_{number}", "namespace": call.namespace}
        item["arguments"] = json.dumps(call.input)
    response = {"id": f"resp_{number}"}
    return stream(
        [
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": response},
        ]
    )


def gemini_reply(part: Json) -> Json:
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2}
    return {"candidates": [candidate], "usageMetadata": usage, "totalTokens": 1}


def chat_reply(call: Optional[Call], number: int, request: Json) -> str:
    message: Json = {"role": "assistant", "content": "done"}
    if call:
        asked: Json = {"type": "function", "function": {"name": call.tool, "arguments": json.dumps(call.input)}}
        if isinstance(call.input, str):
            asked = {"type": "custom", "custom": {"name": call.tool, "input": call.input}}
        message = {"role": "assistant", "content": None, "tool_calls": [{"index": 0, "id": f"call_{number}", **asked}]}
    ending = {"index": 0, "finish_reason": "tool_calls" if call else "stop"}
    head = {"id": f"chat_{number}", "created": 1, "model": request["model"]}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    if not request.get("stream"):
        choices = [{**ending, "message": message}]
        return json.dumps({**head, "object": "chat.completion", "choices": choices, "usage": usage})
    head["object"] = "chat.completion.chunk"
    first = {**head, "choices": [{"index": 0, "delta": message, "finish_reason": None}]}
    last = {**head, "choices": [{**ending, "delta": {}}], "usage": usage}
    return stream([first, last]) + "data: [DONE]\n\n"


def reply(script: Script, path: str, request: Json) -> Optional[str]:
    if path.startswith("/titles/"):
        script = Script([])
    number = len(script.requests)
    if path.endswith("/messages"):
        return anthropic_reply(script.next_call(request), number, request)
    if path.endswith("/responses"):
        return responses_reply(script.next_call(request), number)
    if path.endswith("/chat/completions"):
        return chat_reply(script.next_call(request), number, request)
    if path.endswith(":streamGenerateContent"):
        call = script.next_call(request)
        part: Json = {"functionCall": {"name": call.tool, "args": call.input}} if call else {"text": "done"}
        return stream([gemini_reply(part)])
    if path.endswith((":generateContent", ":countTokens")):
        return json.dumps(gemini_reply({"text": "{}"}))
    return None


@contextmanager
def serving(script: Script) -> Iterator[str]:
    """Gives the model's address."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            models = {"object": "list", "data": [{"id": "mock", "object": "model"}]}
            self.send(json.dumps(models) if self.path.endswith("/models") else None)

        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.send(reply(script, self.path.split("?")[0], json.loads(body or "{}")))

        def send(self, text: Optional[str]) -> None:
            body = (text or "{}").encode()
            self.send_response(404 if text is None else 200)
            self.send_header("Content-Type", "application/json" if body.startswith(b"{") else "text/event-stream")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
