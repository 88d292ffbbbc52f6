"""Child processes that cannot outlive us, ports for them, and waiting for what they do."""

import itertools
import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

# The parent-death signal follows the thread that forked, so one thread that lives to the end forks them all.
_launcher = ThreadPoolExecutor(max_workers=1)
_ports = itertools.cycle(range(12000, 28000))  # below the kernel's ephemeral range


def free_port() -> int:
    """A port on 127.0.0.1 that nothing listens on, and that no recent call gave."""
    while True:
        port = next(_ports)
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) != 0:
                return port


def wait_until(condition: Callable[[], T | None], what: str = "a condition", timeout: float = 60) -> T:
    """Gives the first true result. An AssertionError or OSError from `condition` counts as not yet."""
    deadline = time.monotonic() + timeout
    pause = 0.005
    while True:
        failure = None
        try:
            if result := condition():
                return result
        except (AssertionError, OSError) as error:
            failure = error
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout:g} s for {what}") from failure
        time.sleep(pause)
        pause = min(pause * 1.5, 0.2)


class Process:
    """A running command, with its output in `log_path`. It can be started again after it has ended."""

    def __init__(
        self, command: Sequence[object], log_path: Path, env: Mapping[str, str] | None = None, user: str | None = None
    ) -> None:
        self.command = [str(word) for word in command]
        self.log_path = log_path
        self.env = dict(env or {})
        self._user = user
        self.start()

    def start(self) -> None:
        wrapper = ["setpriv", "--pdeathsig", "KILL"]
        if self._user:
            wrapper += ["--reuid", self._user, "--regid", self._user, "--init-groups"]
        with self.log_path.open("ab") as log:
            self._child = _launcher.submit(
                lambda: subprocess.Popen(
                    wrapper + self.command,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    cwd=self.log_path.parent,
                    env=os.environ | self.env,
                    start_new_session=True,
                )
            ).result()

    @property
    def pid(self) -> int:
        return self._child.pid

    @property
    def exit_code(self) -> int | None:
        """None while it runs; minus the signal's number if one ended it."""
        return self._child.poll()

    def log(self) -> str:
        return self.log_path.read_text(errors="replace")

    def wait(self, timeout: float = 60) -> int:
        return self._child.wait(timeout)

    def stop(self, how: signal.Signals = signal.SIGTERM, timeout: float = 30) -> int:
        """Asks it to end, kills it if it does not, and gives the exit code."""
        self._child.send_signal(how)
        self.thaw()
        try:
            return self.wait(timeout)
        except subprocess.TimeoutExpired:
            return self.kill()

    def kill(self) -> int:
        self._child.kill()
        return self._child.wait()

    def freeze(self) -> None:
        self._child.send_signal(signal.SIGSTOP)

    def thaw(self) -> None:
        self._child.send_signal(signal.SIGCONT)

    def memory(self, field: str = "VmRSS") -> int:
        """Resident bytes; VmHWM gives their peak."""
        lines = Path(f"/proc/{self.pid}/status").read_text().splitlines()
        return 1024 * next(int(line.split()[1]) for line in lines if line.startswith(field + ":"))

    def reset_peak(self) -> int:
        """Lets VmHWM begin anew, and gives the resident bytes."""
        Path(f"/proc/{self.pid}/clear_refs").write_text("5")
        return self.memory()

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
