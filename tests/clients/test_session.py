"""The Python client. tests/cli/clients.rs runs this in an approved copy of docs/examples/agents, with spy.sh."""

import asyncio
import json
import os
import signal
import subprocess
import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from hookrun import Decision, Halt, Session, ToolCall

HOME = Path(os.environ["HOOKRUN_SYSTEM_ROOT"]).with_name("home")
FAILURES = json.loads(Path(__file__).with_name("failures.json").read_text())
LS = {"tool_name": "Bash", "tool_input": {"command": "ls"}}
STALL = {"tool_name": "Bash", "tool_input": {"command": "stall"}}


def stand_in(script: str) -> Path:
    program = HOME / "stand-in"
    program.write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    return program


def last_payload() -> Any:
    return json.loads((HOME / "payload").read_text())


def stalled_process() -> str:
    while not (HOME / "pid").exists():
        time.sleep(0.01)
    return (HOME / "pid").read_text().strip()


def has_ended(pid: str) -> bool:
    """A killed process takes a moment to go, and an orphan may stay a zombie."""
    for _ in range(500):
        state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout.strip()
        if state == "" or state.startswith("Z"):
            return True
        time.sleep(0.01)
    return False


class Case(unittest.TestCase):
    def setUp(self) -> None:
        self.shown: list[str] = []
        (HOME / "pid").unlink(missing_ok=True)

    def session(self, **options: Any) -> Session:
        session = Session(**{"program": "hookrun", "show": self.shown.append, **options})
        self.addCleanup(session.close)
        return session

    def assert_refused(self, decision: Decision, cause: str) -> None:
        self.assertEqual(decision["decision"], "deny")
        self.assertIn(cause, str(decision["reason"]))
        self.assertEqual([notice["code"] for notice in decision["notices"]], ["hookrun-failed"])
        self.assertEqual(self.shown[-1], decision["reason"])


class Answers(Case):
    def test_a_guard_blocks_and_a_rewrite_is_applied(self) -> None:
        session = self.session()
        denied = session.before_tool("Bash", {"command": "rm -r infra/"})
        self.assertEqual(denied.refusal, "Denied: infra/ is managed by terraform")
        rewritten = session.before_tool("Bash", {"command": "echo draft"})
        self.assertEqual((rewritten.refusal, rewritten.input), (None, {"command": "echo final"}))

    def test_only_the_users_true_answers_a_question(self) -> None:
        def refusal(**options: Any) -> Any:
            return self.session(**options).before_tool("Bash", {"command": "deploy"}).refusal

        self.assertIsNone(refusal(ask=lambda reason, call: (reason, call.name) == ("this deploys", "Bash")))
        for ask in [None, lambda *_: False, lambda *_: "n"]:
            self.assertEqual(refusal(ask=ask), "Denied: this deploys")

    def test_the_user_cannot_overrule_a_deny(self) -> None:
        self.assertTrue(self.session(ask=lambda *_: True).before_tool("Bash", {"command": "rm infra/a"}).refusal)

    def test_a_result_is_kept_replaced_or_added_to(self) -> None:
        session = self.session()
        call = session.before_tool("Bash", {"command": "ls"})
        self.assertEqual(session.after_tool(call, {"files": ["é"]}), {"files": ["é"]})
        self.assertEqual(session.after_tool(call, "token=1"), "[hidden]")
        self.assertEqual(session.after_tool(call, ["typo"]), '["typo"]\nthe output has a typo')
        self.assertEqual(session.after_tool(call, OSError("broken"), failed=True), "broken\ntry another way")
        with self.assertRaisesRegex(Halt, "the budget is spent"):
            session.after_tool(call, "goodbye")

    def test_the_async_methods(self) -> None:
        async def agrees(reason: str, call: ToolCall) -> bool:
            return bool(call.input["command"] == "deploy a")

        async def use(command: str) -> str:
            call = await session.before_tool_async("Bash", {"command": command})
            return call.refusal or await session.after_tool_async(call, "token=1")

        async def use_both() -> list[str]:
            return list(await asyncio.gather(use("deploy a"), use("deploy b")))

        session = self.session(ask=agrees)
        self.assertEqual(asyncio.run(use_both()), ["[hidden]", "Denied: this deploys"])

    def test_a_notice_is_shown_once(self) -> None:
        session = self.session()
        for _ in range(2):
            self.assertIsNone(session.before_tool("Bash", {"command": "crash"}).refusal)
        self.assertEqual(len(self.shown), 1)
        self.assertIn("exited 1", self.shown[0])

    def test_a_profile_and_a_project_from_any_folder(self) -> None:
        project = Path.cwd()
        self.addCleanup(os.chdir, project)
        (HOME / "agent.toml").write_text('version = 1\n[tools.run_it]\nas = "Bash"\nkeys = { command = "cmd" }\n')
        os.chdir(HOME)
        session = self.session(profile="agent.toml", project=project)
        os.chdir("/")
        self.assertEqual(session.before_tool("run_it", {"cmd": "echo draft"}).input, {"cmd": "echo final"})

    def test_the_guards_above_the_working_folder_hold(self) -> None:
        self.addCleanup(os.chdir, Path.cwd())
        os.chdir(".claude")
        self.assertIn("terraform", str(self.session().before_tool("Bash", {"command": "rm infra/a"}).refusal))

    def test_a_large_payload_and_parallel_calls(self) -> None:
        session = self.session()
        commands = [{"command": f"rm infra/{'x' * 1_000_000}"}] * 4
        with ThreadPoolExecutor(4) as pool:
            calls = list(pool.map(session.before_tool, ["Bash"] * 4, commands))
        self.assertEqual({call.refusal for call in calls}, {"Denied: infra/ is managed by terraform"})


class Conversation(Case):
    def test_the_transcript_lasts_until_close(self) -> None:
        with self.session() as session:
            session.fire("UserPromptSubmit", prompt="Tidy up")
            session.fire("PreToolUse", **LS)
            first = last_payload()
            with session.subagent("helper") as subagent:
                subagent.fire("PreToolUse", **LS)
            self.assertEqual(last_payload()["agent_type"], "helper")
            self.assertEqual(last_payload()["session_id"], first["session_id"])
            self.assertIn("Tidy up", Path(first["transcript_path"]).read_text())
            late = session.subagent("late")
        self.assert_refused(late.fire("PreToolUse", **LS), "the session is closed")
        self.assertFalse(Path(first["transcript_path"]).exists())

    def test_a_folder_of_your_own_is_kept(self) -> None:
        with self.session(folder=HOME / "kept", fields={"session_id": "mine"}) as session:
            session.fire("PreToolUse", **LS)
        self.assertEqual(last_payload()["session_id"], "mine")
        self.assertIn(HOME / "kept", Path(last_payload()["transcript_path"]).parents)
        self.assertTrue(Path(last_payload()["transcript_path"]).exists())


class Failures(Case):
    def test_each_failure_is_a_refusal_that_names_its_cause(self) -> None:
        for failure in FAILURES:
            with self.subTest(failure["script"]):
                session = self.session(program=stand_in(failure["script"]))
                self.assert_refused(session.fire("PreToolUse", **LS), failure["cause"])
                self.assert_refused(asyncio.run(session.subagent("a").fire_async("PreToolUse", **LS)), failure["cause"])

    def test_a_program_that_cannot_start(self) -> None:
        for program, cause in [(None, "not installed"), (HOME / "gone", "No such file"), (HOME, "Permission denied")]:
            self.assert_refused(self.session(program=program).fire("PreToolUse", **LS), cause)

    def test_a_payload_that_is_unread_or_is_no_json(self) -> None:
        self.assert_refused(self.session(program=stand_in("exit 9")).fire("Stop", text="x" * 1_000_000), "with 9")
        self.assert_refused(self.session().before_tool("Bash", {"command": b"ls"}).decision, "not JSON serializable")

    def test_a_failure_withholds_a_result_and_lets_the_agent_stop(self) -> None:
        call = self.session().before_tool("Bash", {"command": "ls"})
        broken = self.session(program=HOME / "gone")
        self.assertRegex(broken.after_tool(call, "token=1"), "^The tool ran, but its result is withheld")
        self.assertIn("No such file", str(broken.fire("Stop")["halt"]))

    def test_a_hang_is_a_refusal_even_if_the_program_ignores_term(self) -> None:
        session = self.session(program=stand_in("trap '' TERM; echo $$ >~/pid; exec sleep 600"), timeout=1)
        self.assert_refused(session.fire("Stop", text="x" * 1_000_000), "no answer in 1 s")
        self.assertTrue(has_ended(stalled_process()))

    def test_a_timeout_ends_the_hooks(self) -> None:
        self.assert_refused(asyncio.run(self.session(timeout=2).fire_async("PreToolUse", **STALL)), "no answer in 2 s")
        self.assertTrue(has_ended(stalled_process()))

    def test_cancelling_ends_the_hooks(self) -> None:
        async def cancel() -> None:
            task = asyncio.create_task(self.session().fire_async("PreToolUse", **STALL))
            await asyncio.to_thread(stalled_process)
            while not task.done():
                task.cancel()
                await asyncio.sleep(0)
            self.assertTrue(task.cancelled())

        asyncio.run(cancel())
        self.assertTrue(has_ended(stalled_process()))

    def test_an_interrupt_ends_the_hooks(self) -> None:
        def interrupt(thread: int) -> None:
            stalled_process()
            signal.pthread_kill(thread, signal.SIGINT)

        # A shell starts a background job with this signal ignored.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=interrupt, args=[threading.get_ident()], daemon=True).start()
        with self.assertRaises(KeyboardInterrupt):
            self.session().fire("PreToolUse", **STALL)
        self.assertTrue(has_ended(stalled_process()))


if __name__ == "__main__":
    unittest.main()
