"""Two models on the same texts, and whether the second may take the place of the first."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kakite.evaluation.changes import Changes, changes_between
from kakite.evaluation.evaluation import FORMAT_VERSION, Evaluation, Figures, Finding, Verdict
from kakite.evaluation.rehearsal import Rehearsal
from kakite.evaluation.verdict import UNRELIABLE, shortfalls

# What the second model may lose: in log loss, in the share of texts labelled, and in decades.
LOG_LOSS_TOLERANCE = 0.01
LABELS_TOLERANCE = 0.05
WIDTH_TOLERANCE = 0.5

EXIT_STATUS = {"better": 0, "no_worse": 0, "worse": 3, "undecided": 4}


@dataclass(frozen=True)
class Comparison:
    format_version: int
    verdict: Verdict
    changes: dict[str, Changes]
    evaluations: Sequence[Evaluation]


def compare(evaluations: Sequence[Evaluation], rehearsals: Sequence[Rehearsal]) -> Comparison:
    changes = {}
    for name, figures in evaluations[0].attributes.items():
        old, new = (each.attributes[name].outcomes for each in rehearsals)
        changes[name] = changes_between(old, new, figures.overall.range_holds is not None)
    return Comparison(FORMAT_VERSION, _judge(*evaluations, changes=changes), changes, evaluations)


def _judge(old: Evaluation, new: Evaluation, *, changes: dict[str, Changes]) -> Verdict:
    """The second must be shown to be no worse. Too little evidence is no reason to roll it out."""

    def verdict(outcome: str, relation: str, step: str, findings: list[Finding]) -> Verdict:
        summary = f"The second model, {new.model}, {relation} the first, {old.model}."
        return Verdict(outcome, summary, step, findings)

    said = (finding for each in (old, new) if each.verdict for finding in each.verdict.findings)
    if doubts := [finding for finding in dict.fromkeys(said) if finding.kind in UNRELIABLE]:
        return verdict("undecided", "cannot be compared with", UNRELIABLE[doubts[0].kind], doubts)
    losses = [
        finding
        for name, change in changes.items()
        for finding in _losses(name, old.attributes[name], new.attributes[name], change)
    ]
    if losses:
        return verdict("worse", "is worse than", "Keep the first model.", losses)
    unsure = [
        Finding("unsure", f"The log loss of {name} may rise by as much as {x.log_loss.high:.3f}.")
        for name, x in changes.items()
        if x.log_loss.high > LOG_LOSS_TOLERANCE
    ]
    if unsure:
        step = "Keep the first model, or compare on more labelled texts."
        return verdict("undecided", "is not shown to be as good as", step, unsure)
    gains = [
        Finding("gain", f"The log loss of {name} falls by {-x.log_loss.value:.3f}.")
        for name, x in changes.items()
        if x.log_loss.high < 0
    ]
    if gains:
        return verdict("better", "is better than", "Roll out the second model.", gains)
    return verdict("no_worse", "is no worse than", "Either model will do.", [])


def _losses(name: str, old: Figures, new: Figures, change: Changes) -> Iterator[Finding]:
    """Giving up labels, or widening ranges, is no loss where the first model missed its target."""
    if change.log_loss.low > 0 and change.log_loss.high > LOG_LOSS_TOLERANCE:
        yield Finding("log_loss", f"The log loss of {name} rises by {change.log_loss.value:.3f}.")
    missed = {finding.kind for finding in shortfalls(name, old)}
    yield from (finding for finding in shortfalls(name, new) if finding.kind not in missed)
    given = sum(own.given for own in old.by_class.values())
    if "precision" not in missed and change.labelled.high < -LABELS_TOLERANCE:
        now = given + change.labelled.value
        yield Finding("fewer_labels", f"Texts with a label for {name}: {given:.0%} → {now:.0%}.")
    if "range" not in missed and (wider := change.range_width) and wider.low > WIDTH_TOLERANCE:
        yield Finding("wider_ranges", f"Ranges of {name} are {wider.value:.1f} decades wider.")
