"""The ratios that kakite aims at, from the parts that were run."""

import statistics
from collections.abc import Mapping
from typing import NamedTuple

from benchmarks.speed.measure import Costs, spread
from benchmarks.speed.released import RELEASE


class Target(NamedTuple):
    """In each round of a `part`, the cost of `theirs` is divided by that of `ours`."""

    measure: str
    part: str
    ours: str
    theirs: str
    goal: float
    at_most: bool = False


TARGETS = (
    Target("`reviews` against the tokenizing peer", "enrich", "`reviews`", "tokenizing", 2.5),
    Target("`reviews` against the tokenizing peer", "run", "`reviews`", "tokenizing", 2.2),
    Target("`reviews` against the character peer", "enrich", "`reviews`", "characters", 1.2),
    Target("`reviews` against the character peer", "run", "`reviews`", "characters", 1.2),
    Target("`reviews-fast` against fastText", "enrich", "`reviews-fast`", "fastText", 1.2),
    Target("`reviews-fast` against fastText", "run", "`reviews-fast`", "fastText", 1),
    Target(f"`shares` against {RELEASE}", "shares", "`shares`", RELEASE, 3),
    Target(f"one library call against {RELEASE}", "call", "`reviews`", f"`reviews`, {RELEASE}", 2),
    Target(f"100 records a second against {RELEASE}", "latency", "3 partitions", RELEASE, 2),
    Target("time to train on ten times the texts", "train", "a tenth", "all", 11, at_most=True),
)


def report(results: Mapping[str, Costs | None]) -> None:
    measured = [(target, costs) for target in TARGETS if (costs := results.get(target.part))]
    if measured:
        print("\n## Ratios of CPU time\n\n| | part | ratio | goal | |\n" + "| --- " * 5 + "|")
    for target, costs in measured:
        pairs = zip(costs[target.theirs], costs[target.ours], strict=True)
        ratios = [theirs / ours for theirs, ours in pairs]
        ratio = statistics.median(ratios)
        met = ratio <= target.goal if target.at_most else ratio >= target.goal
        goal = f"{'at most ' * target.at_most}{target.goal}"
        cells = target.measure, f"`{target.part}`", spread(ratios, 2), goal
        print(f"| {' | '.join(cells)} | {'met' if met else 'missed'} |")
