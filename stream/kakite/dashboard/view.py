"""The answer to one question: its figures come from `Report`, and its words from `voices`."""

from kakite.audiences.estimate.report import ENOUGH_LABELS, Report, unchecked_shift
from kakite.audiences.estimate.result import Group
from kakite.audiences.layout import UNDATED
from kakite.audiences.order import ordered
from kakite.audiences.periods import name_of
from kakite.audiences.settings import Every
from kakite.audiences.tally.tally import Counted
from kakite.audiences.voices.mentions import Mentions, Scope
from kakite.dashboard.changes import Changes
from kakite.dashboard.choices import Choices
from kakite.dashboard.question import Question
from kakite.dashboard.rows import MEAN, SHARE, Json, Rows, label_of
from kakite.dashboard.settings import DashboardSettings
from kakite.dashboard.timeline import SHOWN_PERIODS, Timeline, fitting
from kakite.dashboard.voices import low_rating, voices
from kakite.records.names import fold

FIRST_SEGMENTS = 8


def describe(
    counted: Counted,
    mentions: Mentions,
    changes: Changes,
    settings: DashboardSettings,
    question: Question,
) -> Json:
    choices = Choices(question, settings, counted.layout)
    days = counted.day[counted.day != UNDATED].tolist()
    dates = [name_of(day, "day") for day in (min(days), max(days))] if days else None
    described = choices.describe() | {"dates": dates, "segment_names": []}
    if (inside := counted.between(*question.days) if question.days else counted) is None:
        return described
    view = _View(inside, settings, question, choices)
    timeline = view.timeline()
    scope = Scope(segment=view.chosen.get("by", {}), days=question.days)
    low = low_rating(settings.mean_field, counted.extent, question.low)
    return (
        described
        | view.figures()
        | view.segments()
        | view.periods(timeline, changes)
        | {"voices": voices(mentions, scope, choices, view.chosen, timeline, low)}
    )


class _View:
    """The report on the records in the span of dates."""

    def __init__(
        self, counted: Counted, settings: DashboardSettings, question: Question, choices: Choices
    ) -> None:
        self.settings, self.question = settings, question
        versus = choices.versus.spec if choices.versus else None
        self.rows = Rows(
            choices.own.spec, versus, choices.everyone, settings.mean_field, settings.min_size
        )
        self._everyone = Report(counted, settings, (), self.rows.specs)
        self._parts = (
            Report(counted, settings, (choices.by,), self.rows.specs) if choices.by else None
        )
        self.whole = self._everyone.whole()
        self._segments = self._parts.segments() if self._parts else []
        named = (each for each in self._segments if label_of(each)["name"] == question.segment)
        self.chosen = next(named, self.whole)

    def figures(self) -> Json:
        return {
            "measures": self.rows.measures,
            "whole": self.rows.row(self.whole),
            "chosen": self.rows.row(self.chosen),
            "mixes": self.rows.mixes(self.chosen),
            "doubt": _doubt(self.whole),
            # A name that is withheld must look like one that does not exist.
            "unknown_segment": self.question.segment is not None and self.chosen is self.whole,
        }

    def segments(self) -> Json:
        question, own = self.question, self.rows.own
        sort = question.sort if question.sort in ("records", *self.rows.measures) else SHARE
        key = {"records": sort, SHARE: own}.get(sort) or f"{sort.removeprefix(MEAN)}={own}"
        wanted = fold(question.search)
        matches = [
            each
            for each in self._segments
            if not wanted or ("folded" not in each and wanted in fold(label_of(each)["name"]))
        ]
        ranked = ordered(matches, key, question.ascending, self.settings.mean_field)
        shown = [
            each
            for at, each in enumerate(ranked)
            if question.all or at < FIRST_SEGMENTS or each is self.chosen
        ]
        return {
            "segment_names": [label_of(each) for each in self._segments],
            "segments": [self.rows.row(each) for each in shown],
            "matches": len(matches),
            "sort": sort,
            "ascending": question.ascending,
        }

    def timeline(self) -> Timeline:
        every = self.question.every
        return self._timeline(every) if every else fitting(self._timeline)

    def periods(self, timeline: Timeline, changes: Changes) -> Json:
        changed = changes.by_period(timeline.every)
        periods = [
            self.rows.row(group)
            | {"period": group["period"], "place": place}
            | {"changes": sorted(changed.get(group["period"], ()))}
            for place, group in timeline.placed()
        ]
        better = fitting(self._timeline) if timeline.mostly_hidden else timeline
        return {
            "every": timeline.every,
            "periods": periods,
            "hidden_periods": timeline.hidden,
            "earlier": timeline.cut,
            "undated": timeline.undated,
            "coarser": better.every
            if timeline.mostly_hidden and not better.mostly_hidden
            else None,
        }

    def _timeline(self, every: Every) -> Timeline:
        if self._parts and "by" in self.chosen:
            groups = self._parts.periods(every, tuple(self.chosen["by"].values()), SHOWN_PERIODS)
        else:
            groups = self._everyone.periods(every, last=SHOWN_PERIODS)
        return Timeline(every, groups, self.rows.own)


def _doubt(whole: Group) -> Json | None:
    """Why the shares may be further off than their intervals say."""
    labels = min(found["declared"] for found in whole["attributes"].values())
    unknown = whole["domain"]["unknown"] / whole["records"]
    if shifted := unchecked_shift(whole):
        return {"kind": "unlike", "part": shifted, "labels": ENOUGH_LABELS}
    if unknown > 0.5 and labels < ENOUGH_LABELS:
        return {"kind": "unchecked", "part": unknown, "labels": ENOUGH_LABELS}
    return None
