"""Finding the program, and one run of it."""

from __future__ import annotations

import asyncio
import concurrent.futures
import functools
import importlib.metadata
import os
import subprocess
import threading
from pathlib import Path

# hookrun ends its hooks when it is told to stop. One that has not gone after this many seconds is killed.
GRACE = 2


@functools.cache
def installed_program() -> str:
    """PATH is never searched: an environment that is not activated is not on it, and another release may be."""
    name = "hookrun.exe" if os.name == "nt" else "hookrun"
    packages = Path(__file__).parent.parent
    # `pip install --target` puts it here, and records a path that is wrong.
    places = [packages / "bin" / name]
    for distribution in importlib.metadata.distributions(name="hookrun", path=[str(packages)]):
        places += [packages / file for file in distribution.files or [] if file.name == name]
    for place in places:
        if place.is_file():
            return str(place.resolve())
    raise FileNotFoundError("its program is not installed; install the wheel again")


class Run:
    """A started program. A thread serves its pipes, so that a wait for it can end at any moment, on every system."""

    def __init__(self, argv: list[str], folder: str, stdin: bytes) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(argv, cwd=folder, stdin=pipe, stdout=pipe, stderr=pipe)
        self.ending: concurrent.futures.Future[subprocess.CompletedProcess[bytes]] = concurrent.futures.Future()
        self.ending.set_running_or_notify_cancel()
        try:
            threading.Thread(target=self.communicate, args=[stdin], daemon=True).start()
        except BaseException:
            self.stop()
            raise

    def communicate(self, stdin: bytes) -> None:
        try:
            stdout, stderr = self.process.communicate(stdin)
        except Exception as error:
            self.ending.set_exception(error)
        else:
            self.ending.set_result(subprocess.CompletedProcess([], self.process.returncode, stdout, stderr))

    def wait(self, timeout: float) -> subprocess.CompletedProcess[bytes]:
        try:
            return self.ending.result(timeout)
        except concurrent.futures.TimeoutError:
            raise TimeoutError(f"it gave no answer in {timeout:g} s") from None
        finally:
            self.stop()

    async def wait_async(self, timeout: float) -> subprocess.CompletedProcess[bytes]:
        try:
            return await asyncio.wait_for(asyncio.wrap_future(self.ending), timeout)
        except asyncio.TimeoutError:
            raise TimeoutError(f"it gave no answer in {timeout:g} s") from None
        finally:
            if self.process.poll() is None:
                # The shield keeps a second cancellation from leaving the program running.
                await asyncio.shield(asyncio.get_running_loop().run_in_executor(None, self.stop))

    def stop(self) -> None:
        """Does nothing to a program that has ended."""
        self.process.terminate()
        try:
            self.process.wait(GRACE)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
