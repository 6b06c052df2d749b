"""What processes and the database have used so far."""

import contextlib
import os
import re
import time
from pathlib import Path

from tools.harness.sql import Connection


def cpu_seconds(pid: int) -> float:
    """Of a process and its children, living or ended."""
    ticks = 0
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    for member in (pid, *children):
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):  # It has just ended.
            fields = Path(f"/proc/{member}/stat").read_text().rpartition(")")[2].split()
            ticks += sum(map(int, fields[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


def exact_cpu_seconds(pid: int) -> dict[int, float]:
    """Of a process and each living child. Clock ticks are too coarse for many that do little."""
    seconds = {}
    for member in (pid, *map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())):
        with contextlib.suppress(OSError):  # It has just ended.
            seconds[member] = time.clock_gettime(~member << 3 | 2)  # As clock_getcpuclockid has it.
    return seconds


def thread_count(pid: int) -> int:
    return len(list(Path(f"/proc/{pid}/task").iterdir()))


def resident_mebibytes(pid: int) -> float:
    """Zero once the process has ended."""
    found = re.search(r"VmRSS:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) / 1024 if found else 0


def wal_bytes(postgres: Connection) -> int:
    return int(postgres.execute("SELECT pg_current_wal_insert_lsn() - '0/0'").fetchall()[0][0])
