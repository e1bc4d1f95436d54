"""How each real client is pointed at the scripted model, and what its tools are called."""

import hashlib
import json
import re
import sys
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Optional, Union

from scripted_model import PROMPT, Call, Json

MCP_COMMAND = [sys.executable, str(Path(__file__).resolve().with_name("mcp_server.py"))]
MCP_SERVER = {"command": MCP_COMMAND[0], "args": MCP_COMMAND[1:]}
# Most clients change or add a hyphen in an MCP tool's name, so the server's name has one.
MCP_NAME = "my-db"

Spelling = Union[Path, str]
"""A path. As text it stays as it was written."""


@dataclass
class Setting:
    """Where a client runs."""

    home: Path
    trusted_folders: list[Path]
    model_url: str
    wants_patch_tool: bool
    needs_mcp_server: bool
    wants_every_tool: bool
    """Also the tools that a client offers only on request, or only through a search for tools."""
    is_interactive: bool
    """As a person or an editor runs it, and not as a script does."""


@dataclass
class Start:
    arguments: list[str]
    variables: dict[str, str]
    typed: Optional[list[str]] = None
    """For a client that then needs a terminal: what to type there, each time that it has come to rest."""


def add_keys(path: Path, keys: Json) -> None:
    """Keeps what `hookrun install --user` has written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    before = json.loads(path.read_text()) if path.exists() else {}
    path.write_text(json.dumps({**before, **keys}))


def write_toml(path: Path, settings: Json) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(f"{key} = {json.dumps(value)}\n" for key, value in settings.items()))


def patch_text(path: Spelling, text: str = "text") -> str:
    return f"*** Begin Patch\n*** Add File: {path}\n+{text}\n*** End Patch\n"


class Client(ABC):
    name: str
    package: str
    programs = "node_modules/.bin"
    """The folder of its program, below the one that install-clients.sh filled."""
    settings_file: Optional[str] = None
    """The project's file that holds the registration, if that is JSON."""
    policy_dialect = "claude"
    can_rewrite = True
    can_replace_result = True
    can_block_stop = True
    can_block_prompt = True
    takes_context_at: tuple[str, ...] = ("SESSION", "PROMPT", "TOOL")
    has_project_file = True
    runs_claudes_files = False
    hides_from_scripts: tuple[str, ...] = ()
    """The events that it fires only when it is interactive."""
    has_one_tool_for_files = False
    """It writes and edits with patches alone."""
    patches_with_another_model = False
    folder_key: Optional[str] = None
    """The key by which its shell tool takes a folder."""

    @abstractmethod
    def prepare(self, setting: Setting) -> Start:
        """Writes the client's settings."""

    @abstractmethod
    def shell(self, command: str) -> Call: ...

    @abstractmethod
    def read(self, path: Path) -> Call: ...

    @abstractmethod
    def write(self, path: Spelling, text: str) -> Call: ...

    @abstractmethod
    def edit(self, path: Path, old: str, new: str) -> Call: ...

    def patch(self, path: Spelling, text: str = "text") -> Call:
        return Call("apply_patch", patch_text(path, text))

    def mcp(self, given: Json) -> Call:
        return Call(f"mcp__{MCP_NAME}__touch", given)

    def version(self, installed: Path) -> str:
        return str(json.loads((installed / "node_modules" / self.package / "package.json").read_text())["version"])

    def before_mcp(self) -> list[Call]:
        """What the model must do before it may call the MCP tool."""
        return []

    def before_tool(self, name: str, given: Any) -> Json:
        """A payload that `fire --host` takes for the model's call."""
        return {"tool_name": name, "tool_input": given}

    def disguised_calls(self, project: Path) -> dict[str, Call]:
        """Calls that reach a file in `protected` by a path that does not look like it, by that file's name."""
        return {}


class Claude(Client):
    name = "claude"
    package = "@anthropic-ai/claude-code"
    settings_file = ".claude/settings.json"
    policy_dialect = "jcode"

    def prepare(self, setting: Setting) -> Start:
        add_keys(setting.home / "mcp.json", {"mcpServers": {MCP_NAME: MCP_SERVER}})
        arguments = ["-p", PROMPT, "--permission-mode", "default", "--mcp-config", str(setting.home / "mcp.json")]
        arguments += ["--allowedTools", f"Bash,Read,Write,Edit,Skill,mcp__{MCP_NAME}__touch"]
        variables = {"ANTHROPIC_API_KEY": "dummy", "ANTHROPIC_BASE_URL": setting.model_url}
        for name in ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_AUTOUPDATER", "DISABLE_TELEMETRY"):
            variables[name] = "1"
        for name in ("CLAUDE_CODE_TMPDIR", "XDG_RUNTIME_DIR"):
            variables[name] = str(setting.home / "tmp")
        if setting.wants_every_tool:
            arguments[-1] += ",Glob,Grep"
            variables |= {"ENABLE_TOOL_SEARCH": "false", "CLAUDE_CODE_USE_POWERSHELL_TOOL": "1"}
        return Start(arguments, variables)

    def shell(self, command: str) -> Call:
        return Call("Bash", {"command": command})

    def read(self, path: Path) -> Call:
        return Call("Read", {"file_path": str(path)})

    def write(self, path: Spelling, text: str) -> Call:
        return Call("Write", {"file_path": str(path), "content": text})

    def edit(self, path: Path, old: str, new: str) -> Call:
        return Call("Edit", {"file_path": str(path), "old_string": old, "new_string": new})


class Codex(Client):
    name = "codex"
    package = "@openai/codex"
    settings_file = ".codex/hooks.json"
    has_one_tool_for_files = True
    folder_key = "workdir"

    def prepare(self, setting: Setting) -> Start:
        settings: Json = {
            # Codex offers `apply_patch` only to a model that it knows, and hides some tools from one that it knows.
            "model": "unknown" if setting.wants_every_tool and not setting.wants_patch_tool else "gpt-5.5",
            "model_provider": "mock",
            "model_providers.mock.name": "mock",
            "model_providers.mock.base_url": f"{setting.model_url}/v1",
            "model_providers.mock.env_key": "MOCK_API_KEY",
            "model_providers.mock.wire_api": "responses",
            "approval_policy": "never",
            "sandbox_mode": "workspace-write",
            "otel.exporter": "none",
            "otel.metrics_exporter": "none",
            "check_for_update_on_startup": False,
            "analytics.enabled": False,
            "feedback.enabled": False,
            f"mcp_servers.{MCP_NAME}.command": MCP_COMMAND[0],
            f"mcp_servers.{MCP_NAME}.args": MCP_COMMAND[1:],
            f"mcp_servers.{MCP_NAME}.required": True,
            f"mcp_servers.{MCP_NAME}.default_tools_approval_mode": "approve",
        }
        for feature in ("apps", "plugins", "daemon_auto_start", "daemon_updates"):
            settings[f"features.{feature}"] = False
        for folder in setting.trusted_folders:
            settings[f"projects.{json.dumps(str(folder))}.trust_level"] = "trusted"
        for folder in [setting.home, *setting.trusted_folders[:1]]:
            settings.update(self.approvals(folder / ".codex/hooks.json"))

        write_toml(setting.home / ".codex/config.toml", settings)
        return Start(["exec", PROMPT], {"MOCK_API_KEY": "dummy"})

    def approvals(self, path: Path) -> Json:
        """What Codex stores when the user approves, in /hooks, each entry that `hookrun install` wrote."""
        approvals: Json = {}
        text = path.read_text() if path.exists() else '{"hooks": {}}'
        # One check puts a comment before the JSON.
        events = json.loads(text[text.index("{") :])["hooks"]
        for event, groups in events.items():
            label = re.sub("(?<=.)(?=[A-Z])", "_", event).lower()
            written = groups[0]["hooks"][0]
            handler = {"async": False, **{key: written[key] for key in ("command", "timeout", "type")}}
            identity = json.dumps({"event_name": label, "hooks": [handler]}, separators=(",", ":"))
            key = json.dumps(f"{path}:{label}:0:0")
            approvals[f"hooks.state.{key}.trusted_hash"] = "sha256:" + hashlib.sha256(identity.encode()).hexdigest()
        return approvals

    def shell(self, command: str) -> Call:
        return Call("exec_command", {"cmd": command, "login": False})

    def read(self, path: Path) -> Call:
        return self.shell(f"cat '{path}'")

    def write(self, path: Spelling, text: str) -> Call:
        return self.patch(path, text)

    def edit(self, path: Path, old: str, new: str) -> Call:
        return Call("apply_patch", f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch\n")

    def mcp(self, given: Json) -> Call:
        return Call("touch", given, namespace="mcp__my_db")

    def before_tool(self, name: str, given: Any) -> Json:
        if name == "exec_command":
            return {"tool_name": "Bash", "tool_input": {"command": given["cmd"]}, "cwd": given["workdir"]}
        return super().before_tool(name, {"command": given} if name == "apply_patch" else given)


class Gemini(Client):
    name = "gemini"
    package = "@google/gemini-cli"
    settings_file = ".gemini/settings.json"
    folder_key = "dir_path"

    def prepare(self, setting: Setting) -> Start:
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "model": {"disableLoopDetection": True},
            "experimental": {"taskTracker": setting.wants_every_tool},
            # With a server running, a question that nobody can answer keeps it waiting for ever.
            "mcpServers": {MCP_NAME: MCP_SERVER} if setting.needs_mcp_server else {},
        }
        add_keys(setting.home / ".gemini/settings.json", settings)
        trusted = {str(folder): "TRUST_FOLDER" for folder in setting.trusted_folders}
        add_keys(setting.home / ".gemini/trustedFolders.json", trusted)
        variables = {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": setting.model_url}
        variables["GEMINI_CLI_NO_RELAUNCH"] = "true"
        return Start(["--model", "gemini-2.5-flash", "--approval-mode", "yolo", "--prompt", PROMPT], variables)

    def shell(self, command: str) -> Call:
        return Call("run_shell_command", {"command": command})

    def read(self, path: Path) -> Call:
        return Call("read_file", {"file_path": str(path)})

    def write(self, path: Spelling, text: str) -> Call:
        return Call("write_file", {"file_path": str(path), "content": text})

    def edit(self, path: Path, old: str, new: str) -> Call:
        return Call("replace", {"file_path": str(path), "old_string": old, "new_string": new, "instruction": "edit"})

    def mcp(self, given: Json) -> Call:
        return Call(f"mcp_{MCP_NAME}_touch", given)

    def disguised_calls(self, project: Path) -> dict[str, Call]:
        return {
            "at.txt": self.write(Path("@protected/at.txt"), "text"),
            "percent.txt": self.write(Path("%70rotected/percent.txt"), "text"),
            "bare.txt": self.edit(Path("bare.txt"), "old", "new"),
        }


class Copilot(Client):
    name = "copilot"
    package = "@github/copilot"
    settings_file = ".github/hooks/hookrun.json"
    runs_claudes_files = True
    patches_with_another_model = True

    def prepare(self, setting: Setting) -> Start:
        config = setting.home / ".copilot/config.json"
        config.parent.mkdir(exist_ok=True)
        config.write_text(json.dumps({"trustedFolders": [str(folder) for folder in setting.trusted_folders]}))
        server = {**MCP_SERVER, "type": "local", "tools": ["*"]}
        add_keys(setting.home / ".copilot/mcp-config.json", {"mcpServers": {MCP_NAME: server}})
        variables = {"COPILOT_OFFLINE": "true", "COPILOT_PROVIDER_BASE_URL": f"{setting.model_url}/v1"}
        variables["COPILOT_MODEL"] = "gpt-5.4" if setting.wants_patch_tool else "mock"
        return Start(["--yolo", "--no-auto-update", "--prompt", PROMPT], variables)

    def shell(self, command: str) -> Call:
        return Call("bash", {"command": command, "description": "a check"})

    def read(self, path: Path) -> Call:
        return Call("view", {"path": str(path)})

    def write(self, path: Spelling, text: str) -> Call:
        return Call("create", {"path": str(path), "file_text": text})

    def edit(self, path: Path, old: str, new: str) -> Call:
        return Call("edit", {"path": str(path), "old_str": old, "new_str": new})

    def mcp(self, given: Json) -> Call:
        return Call(f"{MCP_NAME}-touch", given)

    def disguised_calls(self, project: Path) -> dict[str, Call]:
        return {"dots.txt": self.write(project / "package/../protected/dots.txt", "text")}


class OpenCode(Client):
    name = "opencode"
    package = "opencode-ai"
    folder_key = "workdir"
    patches_with_another_model = True
    # `opencode run` exits before its plugins have heard of the stop.
    can_block_stop = False

    def prepare(self, setting: Setting) -> Start:
        model = "gpt-5" if setting.wants_patch_tool else "mock"
        options = {"baseURL": f"{setting.model_url}/v1", "apiKey": "dummy"}
        config = {
            "provider": {"mock": {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {model: {}}}},
            "model": f"mock/{model}",
            "permission": "allow",
            "mcp": {MCP_NAME: {"type": "local", "command": MCP_COMMAND}},
            "autoupdate": False,
            "share": "disabled",
            "snapshot": False,
        }
        add_keys(setting.home / ".config/opencode/opencode.json", config)
        # It waits for an `npm install` in each folder of plugins, which must fail at once here.
        switches = ["npm_config_offline", "OPENCODE_DISABLE_MODELS_FETCH", "OPENCODE_DISABLE_LSP_DOWNLOAD"]
        if setting.wants_every_tool:
            switches.append("OPENCODE_EXPERIMENTAL")
        return Start(["run", PROMPT], dict.fromkeys(switches, "true"))

    def shell(self, command: str) -> Call:
        return Call("bash", {"command": command, "description": "a check"})

    def read(self, path: Path) -> Call:
        return Call("read", {"filePath": str(path)})

    def write(self, path: Spelling, text: str) -> Call:
        return Call("write", {"filePath": str(path), "content": text})

    def edit(self, path: Path, old: str, new: str) -> Call:
        return Call("edit", {"filePath": str(path), "oldString": old, "newString": new})

    def patch(self, path: Spelling, text: str = "text") -> Call:
        return Call("apply_patch", {"patchText": patch_text(path, text)})

    def mcp(self, given: Json) -> Call:
        return Call(f"{MCP_NAME}_touch", given)

    def disguised_calls(self, project: Path) -> dict[str, Call]:
        return {"relative.txt": self.write(Path("package/../protected/relative.txt"), "text")}


class Pi(Client):
    name = "pi"
    package = "@earendil-works/pi-coding-agent"

    def prepare(self, setting: Setting) -> Start:
        provider = {"baseUrl": f"{setting.model_url}/v1", "api": "openai-completions", "apiKey": "dummy"}
        folder = setting.home / ".pi/agent"
        add_keys(folder / "models.json", {"providers": {"mock": {**provider, "models": [{"id": "mock"}]}}})
        add_keys(folder / "mcp.json", {"mcpServers": {MCP_NAME: {**MCP_SERVER, "exposure": "direct"}}})
        if setting.wants_every_tool:
            add_keys(folder / "settings.json", {"defaultTools": ["+powershell", "+grep", "+find", "+ls", "+codemode"]})
        return Start(["--approve", "--provider", "mock", "--model", "mock", "--print", PROMPT], {"PI_OFFLINE": "1"})

    def shell(self, command: str) -> Call:
        return Call("bash", {"command": command})

    def read(self, path: Path) -> Call:
        return Call("read", {"path": str(path)})

    def write(self, path: Spelling, text: str) -> Call:
        return Call("write", {"path": str(path), "content": text})

    def edit(self, path: Path, old: str, new: str) -> Call:
        return Call("edit", {"path": str(path), "edits": [{"oldText": old, "newText": new}]})

    def mcp(self, given: Json) -> Call:
        return Call("mcp__my_db__touch", given)

    def disguised_calls(self, project: Path) -> dict[str, Call]:
        return {"at.txt": self.write(Path("@protected/at.txt"), "text")}


class Qwen(Client):
    name = "qwen"
    package = "@qwen-code/qwen-code"
    settings_file = ".qwen/settings.json"
    folder_key = "directory"
    can_rewrite = False
    can_replace_result = False

    def prepare(self, setting: Setting) -> Start:
        settings: Json = {
            "security": {"auth": {"selectedType": "openai"}},
            "general": {"enableAutoUpdate": False},
            "privacy": {"usageStatisticsEnabled": False},
            "model": {"skipLoopDetection": True},
            "memory": {"enableManagedAutoMemory": False},
            "mcpServers": {MCP_NAME: MCP_SERVER},
        }
        if setting.wants_every_tool:
            on = {"enabled": True}
            settings["tools"] = {
                "toolSearch": {"enabled": False},
                "workflowsEnabled": True,
                "listDirectory": on,
                "todoWrite": on,
            }
        add_keys(setting.home / ".qwen/settings.json", settings)
        variables = {"OPENAI_API_KEY": "dummy", "OPENAI_BASE_URL": f"{setting.model_url}/v1", "OPENAI_MODEL": "mock"}
        return Start(["--approval-mode", "yolo", "--prompt", PROMPT], variables)

    def shell(self, command: str) -> Call:
        return Call("run_shell_command", {"command": command})

    def read(self, path: Path) -> Call:
        return Call("read_file", {"file_path": str(path)})

    def write(self, path: Spelling, text: str) -> Call:
        return Call("write_file", {"file_path": str(path), "content": text})

    def edit(self, path: Path, old: str, new: str) -> Call:
        return Call("edit", {"file_path": str(path), "old_string": old, "new_string": new})

    def disguised_calls(self, project: Path) -> dict[str, Call]:
        escaped = str(project).replace(" ", "\\ ")
        return {"escaped.txt": self.write(Path(f"{escaped}/protected/escaped.txt "), "text")}


class Droid(Client):
    name = "droid"
    package = "droid"
    settings_file = ".factory/hooks.json"
    hides_from_scripts = ("UserPromptSubmit",)
    patches_with_another_model = True
    can_replace_result = False

    def prepare(self, setting: Setting) -> Start:
        model = {"displayName": "mock", "baseUrl": f"{setting.model_url}/v1", "apiKey": "dummy"}
        model |= {"model": "gpt-5.2" if setting.wants_patch_tool else "mock", "provider": "generic-chat-completion-api"}
        add_keys(setting.home / ".factory/settings.json", {"customModels": [model], "cloudSessionSync": False})
        servers = {MCP_NAME: {**MCP_SERVER, "type": "stdio"}} if setting.needs_mcp_server else {}
        add_keys(setting.home / ".factory/mcp.json", {"mcpServers": servers})
        arguments = ["exec", "--auto", "high", "--model", "custom:mock-0"]
        variables = {"FACTORY_DROID_AUTO_UPDATE_ENABLED": "false"}
        if not setting.is_interactive:
            return Start([*arguments, PROMPT], variables)
        # Its terminal interface needs a sign-in, so this speaks as an editor does.
        session = {"machineId": "test", "cwd": str(setting.trusted_folders[0]), "modelId": "custom:mock-0"}
        requests = {
            "droid.initialize_session": {**session, "autonomyLevel": "high"},
            "droid.add_user_message": {"text": PROMPT},
        }
        envelope = {"jsonrpc": "2.0", "factoryApiVersion": "1.0.0", "type": "request"}
        lines = [
            json.dumps({**envelope, "id": name, "method": name, "params": given}) for name, given in requests.items()
        ]
        formats = ["--input-format", "stream-jsonrpc", "--output-format", "stream-jsonrpc"]
        return Start([*arguments, *formats], variables, [line + "\n" for line in lines])

    def shell(self, command: str) -> Call:
        return Call(
            "Execute", {"command": command, "summary": "a check", "riskLevel": "low", "riskLevelReason": "none"}
        )

    def read(self, path: Path) -> Call:
        return Call("Read", {"file_path": str(path)})

    def write(self, path: Spelling, text: str) -> Call:
        return Call("Create", {"file_path": str(path), "content": text})

    def edit(self, path: Path, old: str, new: str) -> Call:
        return Call("Edit", {"file_path": str(path), "old_str": old, "new_str": new})

    def patch(self, path: Spelling, text: str = "text") -> Call:
        return Call("ApplyPatch", {"input": patch_text(path, text)})

    def mcp(self, given: Json) -> Call:
        return Call(f"{MCP_NAME}___touch", given)

    def before_mcp(self) -> list[Call]:
        return [Call("ToolSearch", {"query": f"select:{self.mcp({}).tool}"})]


class Grok(Client):
    name = "grok"
    package = "@xai-official/grok"
    programs = "unpacked"
    settings_file = ".grok/hooks/hookrun.json"
    runs_claudes_files = True
    takes_context_at = ("TOOL",)

    def prepare(self, setting: Setting) -> Start:
        settings: Json = {"cli.auto_update": False, "models.default": "mock", "models.session_summary": "titles"}
        # The request for a title has the prompt and a tool, so it goes to an address that has no script.
        for model, address in {"mock": "v1", "titles": "titles"}.items():
            keys = {"model": model, "base_url": f"{setting.model_url}/{address}", "api_key": "dummy"}
            settings |= {f"model.{model}.{key}": value for key, value in keys.items()}
        settings |= {"model.mock.context_window": 1_000_000}
        settings |= {f"mcp_servers.{MCP_NAME}.{key}": value for key, value in MCP_SERVER.items()}
        if setting.wants_patch_tool:
            settings["toolset.file_toolset"] = "hashline"
        path = setting.home / ".grok/config.toml"
        if path.exists() and "compat" in path.read_text():
            settings["compat.claude.hooks"] = False
        write_toml(path, settings)
        variables = {"GROK_WEB_FETCH": "1"} if setting.wants_every_tool else {}
        return Start(["--trust", "--permission-mode", "bypassPermissions", "-p", PROMPT], variables)

    def shell(self, command: str) -> Call:
        return Call("run_terminal_command", {"command": command, "description": "a check"})

    def read(self, path: Path) -> Call:
        return Call("read_file", {"target_file": str(path)})

    def write(self, path: Spelling, text: str) -> Call:
        return Call("write", {"file_path": str(path), "content": text})

    def edit(self, path: Path, old: str, new: str) -> Call:
        return Call("search_replace", {"file_path": str(path), "old_string": old, "new_string": new})

    def mcp(self, given: Json) -> Call:
        return Call("use_tool", {"tool_name": f"{MCP_NAME}__touch", "tool_input": given})

    def disguised_calls(self, project: Path) -> dict[str, Call]:
        return {
            "quoted.txt": self.write('"protected/quoted.txt"', "text"),
            "slash.txt": self.write(f"{project}/protected/slash.txt"[1:], "text"),
        }


class Kimi(Client):
    name = "kimi"
    package = "@moonshot-ai/kimi-code"
    folder_key = "cwd"
    has_project_file = False
    takes_context_at = ("SESSION", "PROMPT")
    hides_from_scripts = ("Stop",)

    def prepare(self, setting: Setting) -> Start:
        add_keys(setting.home / ".kimi-code/mcp.json", {"mcpServers": {MCP_NAME: MCP_SERVER}})
        model = {"NAME": "mock", "API_KEY": "dummy", "BASE_URL": f"{setting.model_url}/v1", "PROVIDER_TYPE": "openai"}
        variables = {f"KIMI_MODEL_{key}": value for key, value in model.items()}
        variables["KIMI_DISABLE_TELEMETRY"] = "1"
        if setting.is_interactive:
            # The first key trusts the folder.
            return Start(["--yolo"], variables, ["\r", PROMPT, "\r"])
        return Start(["--prompt", PROMPT], variables)

    def shell(self, command: str) -> Call:
        return Call("Bash", {"command": command})

    def read(self, path: Path) -> Call:
        return Call("Read", {"path": str(path)})

    def write(self, path: Spelling, text: str) -> Call:
        return Call("Write", {"path": str(path), "content": text})

    def edit(self, path: Path, old: str, new: str) -> Call:
        return Call("Edit", {"path": str(path), "old_string": old, "new_string": new})


class Hermes(Client):
    name = "hermes"
    package = "hermes-agent"
    programs = "python/bin"
    has_project_file = False
    can_block_prompt = False
    folder_key = "workdir"
    patches_with_another_model = True

    def prepare(self, setting: Setting) -> Start:
        model = {"provider": "custom", "default": "mock", "base_url": f"{setting.model_url}/v1", "api_key": "dummy"}
        settings = {
            "model": {**model, "context_length": 1_000_000},
            "security": {"allow_lazy_installs": False, "tirith_enabled": False},
            "mcp_servers": {MCP_NAME: MCP_SERVER} if setting.needs_mcp_server else {},
        }
        # The lines that `hookrun install` has written stay.
        path = setting.home / ".hermes/config.yaml"
        path.parent.mkdir(exist_ok=True)
        lines = path.read_text().splitlines() if path.exists() else []
        lines = [line for line in lines if line.split(":")[0] not in settings]
        path.write_text("\n".join([*lines, *(f"{key}: {json.dumps(value)}" for key, value in settings.items()), ""]))
        if setting.is_interactive:
            return Start(["chat", "--yolo", "--tui", "--query", PROMPT], {}, [])
        return Start(["chat", "--yolo", "--quiet", "--query", PROMPT], {})

    def version(self, installed: Path) -> str:
        [folder] = installed.glob("python/lib/*/site-packages/hermes_agent-*.dist-info")
        return folder.stem.split("-")[1]

    def shell(self, command: str) -> Call:
        return Call("terminal", {"command": command})

    def read(self, path: Path) -> Call:
        return Call("read_file", {"path": str(path)})

    def write(self, path: Spelling, text: str) -> Call:
        return Call("write_file", {"path": str(path), "content": text})

    def edit(self, path: Path, old: str, new: str) -> Call:
        return Call("patch", {"path": str(path), "old_string": old, "new_string": new})

    def patch(self, path: Spelling, text: str = "text") -> Call:
        return Call("patch", {"mode": "patch", "patch": patch_text(path, text)})

    def mcp(self, given: Json) -> Call:
        return Call("mcp__my_db__touch", given)

    def disguised_calls(self, project: Path) -> dict[str, Call]:
        move = (
            "*** Begin Patch\n*** Add File: a\n+text\n***Move  File: written.txt -> protected/moved.txt\n*** End Patch"
        )
        return {"moved.txt": Call("patch", {"mode": "patch", "patch": move})}


CLIENTS = [Claude(), Codex(), Gemini(), Copilot(), OpenCode(), Pi(), Qwen(), Droid(), Grok(), Kimi(), Hermes()]
