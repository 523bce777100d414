"""`python -m benchmarks.speed --corpora DIR [PART...]`, on an otherwise idle Linux machine."""

import argparse
import tempfile
from contextlib import ExitStack
from functools import cache
from pathlib import Path

from benchmarks.speed import accuracy, classifiers, offline, service, targets, wide
from benchmarks.speed.released import RELEASE, command_prefix
from docker.broker import Cluster
from docker.registry import registry

# What is run when no part is named.
USUAL = ("accuracy", "enrich", "run", "latency", "call", "shares", "train", "start")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"by default: {', '.join(USUAL)}")
    parser.add_argument("--corpora", type=Path, required=True)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--released", type=Path, help=f"a checkout of {RELEASE}; by default, git's")
    parser.add_argument("--records", type=int, default=60_000, help="a multiple of 3,000")
    options = parser.parse_args()
    rounds = options.rounds

    def lines(name: str) -> list[bytes]:
        return (options.corpora / f"{name}.jsonl").read_bytes().splitlines()

    # No model, kakite's or a peer's, has seen the comments.
    reviews, comments = lines("fukui"), lines("economy")
    values = comments[: options.records]

    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        path = offline.write_lines(scratch / "input.jsonl", values)

        @cache
        def servers() -> str:
            return stack.enter_context(Cluster(jvm=("-Xmx1g",))).bootstrap_servers

        @cache
        def peers() -> dict[str, Path]:
            return classifiers.train(accuracy.training_records(options.corpora), scratch)

        @cache
        def released() -> list[str]:
            return command_prefix(options.released, scratch)

        def registry_url() -> str:
            return stack.enter_context(registry()).url

        parts = {
            "accuracy": lambda: accuracy.compare(options.corpora, peers()),
            "enrich": lambda: offline.race(values, peers(), scratch, rounds),
            "run": lambda: service.race(servers(), values, peers(), rounds),
            "latency": lambda: service.latency(servers(), values, released()),
            "call": lambda: offline.one_call(path, released(), rounds),
            "shares": lambda: offline.shares(reviews, released(), scratch, rounds),
            "train": lambda: offline.train(
                reviews + lines("ishikawa") + lines("residents"), scratch
            ),
            "start": lambda: offline.start_up(path, released(), rounds),
            "replay": lambda: service.replay(servers(), reviews),
            "scale": lambda: service.scale(servers(), comments, rounds),
            "features": lambda: wide.features(options.corpora, scratch, servers(), registry_url()),
            "million": lambda: wide.million(options.corpora, scratch),
            "commands": lambda: wide.commands(options.corpora, scratch),
        }
        if unknown := set(options.parts) - parts.keys():
            parser.error(f"no part is named {', '.join(unknown)}; there are {', '.join(parts)}")
        results = {}
        for name in options.parts or USUAL:
            print(f"\n## {name}\n", flush=True)
            results[name] = parts[name]()
        targets.report(results)


main()
