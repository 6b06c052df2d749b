"""Cleans up after this process however it ends, SIGKILL included.

The janitor is a second process, in a session of its own, that reads a pipe from this one. When
the pipe closes, it ends the process groups that it was told of and removes the scratch folder.
"""

import atexit
import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

_GRACE_SECONDS = 5


class Janitor:
    def __init__(self) -> None:
        self._root = Path(tempfile.mkdtemp(prefix="postrider-"))
        self._root.chmod(0o711)  # Servers that refuse to be root run as another user.
        self._process = subprocess.Popen(
            [sys.executable, "-I", __file__, self._root],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
        )
        atexit.register(self._process.communicate)

    def folder(self, name: str) -> Path:
        """A new, empty folder that lasts until this process ends, at most."""
        return Path(tempfile.mkdtemp(prefix=f"{name}-", dir=self._root))

    def watch(self, group: int, ending: signal.Signals) -> None:
        self._tell(group, ending)

    def forget(self, group: int) -> None:
        self._tell(group, 0)

    def _tell(self, group: int, ending: int) -> None:
        assert self._process.stdin
        self._process.stdin.write(b"%d %d\n" % (group, ending))


def signal_group(group: int, number: int) -> bool:
    """Whether the group still had a process to signal."""
    with contextlib.suppress(ProcessLookupError):
        os.killpg(group, number)
        return True
    return False


def _clean_up_at_end_of_input(root: str) -> None:
    endings: dict[int, int] = {}
    for line in sys.stdin:
        group, ending = map(int, line.split())
        endings[group] = ending
    groups = [group for group, ending in endings.items() if ending and signal_group(group, ending)]
    deadline = time.monotonic() + _GRACE_SECONDS
    while groups and time.monotonic() < deadline:
        time.sleep(0.02)
        groups = [group for group in groups if signal_group(group, signal.SIGCONT)]
    for group in groups:
        signal_group(group, signal.SIGKILL)
    shutil.rmtree(root, ignore_errors=True)


if __name__ == "__main__":
    _clean_up_at_end_of_input(sys.argv[1])
else:
    janitor = Janitor()
