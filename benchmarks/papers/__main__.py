"""Repeat both papers' experiments, and print the results beside the published ones."""

import argparse
from pathlib import Path

from benchmarks import corpora
from benchmarks.papers import kamata, kobayashi
from benchmarks.papers.figures import draw


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.papers", description=__doc__)
    parser.add_argument("--corpora", type=Path, required=True)
    parser.add_argument("--only", choices=["kamata", "kobayashi"])
    parser.add_argument("--figure", type=Path, help="where to draw Kobayashi's curves")
    args = parser.parse_args()
    loaded = {name: corpora.load(args.corpora, name) for name in ("fukui", "ishikawa", "chat")}
    if args.only != "kobayashi":
        kamata.report(loaded)
    if args.only != "kamata":
        trials = {name: kobayashi.Trial.of(loaded[name]) for name in ("fukui", "chat")}
        kobayashi.report_filter(trials)
        # The chat corpus's authors ask for totals only.
        kobayashi.report_words(trials["fukui"])
        if args.figure:
            draw({name: trial.sweep() for name, trial in trials.items()}, args.figure)


if __name__ == "__main__":
    main()
