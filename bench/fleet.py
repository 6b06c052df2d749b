"""One relay for a hundred databases of one server: first idle, then with writers in each."""

import contextlib
import time
import uuid
from collections.abc import Sequence
from pathlib import Path

from bench.programs import own_tool, postrider, relay
from bench.report import print_figures
from bench.stage import Stage
from bench.targets import Target, webhook
from bench.traffic import first_times
from bench.trial import PATIENCE_SECONDS, Figures, delay_figures, happens
from bench.usage import exact_cpu_seconds, thread_count
from bench.workload import LOG, PAYLOAD, TYPE
from tools.harness.janitor import janitor
from tools.harness.postgres import Postgres, create_database, with_database
from tools.harness.processes import Process
from tools.harness.sql import Connection, connect

DATABASES = 100
RATE = 100
LOAD_SECONDS = 4
SETTLING_SECONDS = 12
# For each round. Three make the minute in which an idle relay does all of its chores once.
IDLE_SECONDS = 20

# A relay takes at most a third of the connections, and the applications need theirs.
_SERVER: dict[str, str | int] = {"max_connections": 1000, "max_prepared_transactions": 0}
_CONNECTIONS = "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'postrider'"


def _config(databases: Sequence[str], targets: Sequence[Target]) -> Path:
    tables = [f'[sources.shop{n}]\nurl = "{url}"\n' for n, url in enumerate(databases)]
    tables += [
        f'[destinations.to{n}-of-{len(targets)}]\nurl = "{target.url}"\nstart = "now"\n'
        for n, target in enumerate(targets)
    ]
    path = janitor.folder("bench") / "postrider.toml"
    path.write_text("".join(tables))
    return path


class Fleet:
    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.server = stage.enter_context(Postgres(settings=_SERVER))
        self.db: Connection = stage.enter_context(contextlib.closing(connect(self.server.url)))
        model = create_database(self.server.url)
        postrider("migrate", "--db", model)
        names = [f"shop_{uuid.uuid4().hex}" for _ in range(stage.scaled(DATABASES))]
        for name in names:
            self.db.execute(f"CREATE DATABASE {name} TEMPLATE {model.rpartition('/')[2]}")
        self.db.execute("CHECKPOINT")
        self.urls = [with_database(model, name) for name in names]
        self.committed = 0

    def measure(self, destinations: int) -> list[Figures]:
        with contextlib.ExitStack() as stack:
            open_target = webhook("hang", "")
            targets = [stack.enter_context(open_target(self.stage)) for _ in range(destinations)]
            process = stack.enter_context(relay(_config(self.urls, targets)))
            process.wait_for_log("relay started")
            self.committed = 0
            self._write(targets, 1)
            time.sleep(SETTLING_SECONDS)
            idle = self._idle(process, IDLE_SECONDS * self.stage.rounds)
            loads = [self._write(targets, RATE * LOAD_SECONDS) for _ in range(self.stage.rounds)]
            peak = process.peak_memory_bytes() / 2**20
            return [idle | {"threads": thread_count(process.pid), "peak MiB": peak}, *loads]

    def _connections_each(self) -> float:
        return int(self.db.execute(_CONNECTIONS).fetchall()[0][0]) / len(self.urls)

    def _idle(self, process: Process, seconds: float) -> Figures:
        pids = {"the relay": process.pid, "PostgreSQL": self.server.process.pid}
        before = {name: exact_cpu_seconds(pid) for name, pid in pids.items()}
        time.sleep(seconds)
        figures = {}
        for name, pid in pids.items():
            after = exact_cpu_seconds(pid).items()
            used = sum(spent - before[name].get(member, 0) for member, spent in after)
            figures[f"idle CPU of {name}, % of a core"] = 100 * used / seconds
        return figures | {"connections for each, idle": self._connections_each()}

    def _write(self, targets: Sequence[Target], each: int) -> Figures:
        """Fails unless every message arrives at every destination."""
        pace = (each, str(1 / RATE), "random")
        writers = [own_tool("write", url, LOG.insert(), "", *pace, PAYLOAD) for url in self.urls]
        self.committed += each * len(writers)
        connections = []

        def have_arrived() -> bool:
            connections.append(self._connections_each())
            return all(target.has(TYPE, self.committed) for target in targets)

        if not happens(have_arrived, 8 * PATIENCE_SECONDS):
            raise RuntimeError("not all messages have arrived")
        commits = first_times("".join(writer.check() for writer in writers))
        arrivals = [target.first_times(TYPE) for target in targets]
        began = min(commits.values())
        ended = max(max(times.values()) for times in arrivals)
        delays = [(times[id] - at) / 1e6 for times in arrivals for id, at in commits.items()]
        return {
            "connections for each, at most": max(connections),
            "commits/s": len(commits) * 1e9 / max(max(commits.values()) - began, 1),
            "deliveries/s": len(delays) * 1e9 / max(ended - began, 1),
            **delay_figures(delays),
        }


def hundred_databases(stage: Stage) -> None:
    fleet = Fleet(stage)
    print_figures({"one destination": fleet.measure(1), "three destinations": fleet.measure(3)})
