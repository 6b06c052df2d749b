"""Measures Postrider beside its peers, on throw-away servers. Run nothing else meanwhile."""

import argparse
from collections.abc import Callable
from pathlib import Path

from bench import (
    against,
    consumer,
    customers,
    drain,
    fleet,
    jobs,
    keys,
    lanes,
    latency,
    memory,
    pruning,
    routes,
    soak,
    status,
    upgrade,
    variants,
    workers,
    writers,
)
from bench.programs import using_build
from bench.stage import Stage

PARTS: dict[str, Callable[[Stage], None]] = {
    "rabbitmq": drain.into_rabbitmq,
    "headers": drain.with_equal_headers,
    "kafka": drain.into_kafka,
    "scale": drain.at_scale,
    "latency": latency.under_load,
    "quiet": latency.after_quiet,
    "writers": writers.commit_rates,
    "pruning": pruning.wal_sizes,
    "consumer": consumer.apply_rates,
    "workers": workers.apply_rates,
    **{f"variants:{name}": part for name, part in variants.PARTS.items()},
    **{f"lanes:{name}": part for name, part in lanes.PARTS.items()},
    "customers": customers.beside_those_that_are_down,
    "fleet": fleet.hundred_databases,
    "memory": memory.largest_payloads,
    "soak": soak.steady_load,
    "status": status.command_times,
    "keys": keys.search_times,
    "upgrade": upgrade.writers_waits,
    **{f"routes:{name}": part for name, part in routes.PARTS.items()},
    **{f"jobs:{name}": part for name, part in jobs.PARTS.items()},
}


def _parts_named(name: str) -> list[str]:
    return [part for part in PARTS if name in (part, part.partition(":")[0])]


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    choices = f"{', '.join(PARTS)}; variants, lanes, routes and jobs stand for all of theirs"
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{choices} (all)")
    parser.add_argument("--rounds", type=int, default=3, help="runs of each contender (3)")
    parser.add_argument("--scale", type=float, default=1, help="times every size and length (1)")
    parser.add_argument(
        "--against",
        type=Path,
        metavar="FOLDER",
        help="instead of parts, compare with the build folder of another checkout",
    )
    parser.add_argument(
        "--build",
        type=Path,
        metavar="FOLDER",
        help="run the parts on the build folder of another checkout",
    )
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.parts if not _parts_named(name)]:
        parser.error(f"there is no part {unknown[0]}; choose from {choices}")
    if arguments.build and (arguments.against or not (arguments.build / "bin/postrider").exists()):
        parser.error("--build takes a folder that has bin/postrider, and no --against")
    if arguments.rounds < 1 or arguments.scale <= 0:
        parser.error("--rounds and --scale must be above 0")
    if arguments.against:
        if arguments.parts or not (arguments.against / "bin/bench_tool").exists():
            parser.error("--against takes no parts, and a folder in which ./run bench has built")
        with Stage(arguments.rounds, arguments.scale) as stage:
            return against.compare(stage, arguments.against.resolve())
    for name in [part for given in arguments.parts for part in _parts_named(given)] or PARTS:
        print(f"\n## {name}", flush=True)
        with using_build(arguments.build), Stage(arguments.rounds, arguments.scale) as stage:
            PARTS[name](stage)


if __name__ == "__main__":
    main()
