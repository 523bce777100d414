"""The terms that set an audience apart from others, or a period from the one before."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, pairwise

import numpy as np

from kakite.arrays import Floats, Ints, Mask
from kakite.audiences.estimate.result import Figure
from kakite.audiences.layout import UNDATED
from kakite.audiences.periods import name_of, starts_of
from kakite.audiences.settings import Every
from kakite.audiences.specs import Audience
from kakite.audiences.voices.examples import TELLING, examples_of
from kakite.audiences.voices.mentions import Mentions, Scope, Texts
from kakite.audiences.voices.rates import Side, contrast
from kakite.audiences.voices.result import ListedTerm, TermList
from kakite.audiences.voices.sample import Sample

_DIGITS = 4  # significant


def distinctive(
    mentions: Mentions,
    scope: Scope,
    audience: Audience,
    versus: Audience | None = None,
    top: int = 10,
) -> TermList:
    """What the audience says more than `versus`, or than the rest."""
    question = Question(mentions, mentions.within(scope), scope.segment, top)
    return question.distinctive(audience, versus)


def rising(
    mentions: Mentions, scope: Scope, every: Every, audience: Audience | None = None, top: int = 10
) -> TermList:
    """What the audience, or everyone, says more in the last period than in the one before."""
    texts = mentions.within(scope)
    last = next(in_pairs_of_periods(texts, every, last=1), None) if texts else None
    return Question(mentions, last, scope.segment, top).rising(audience, every)


def in_pairs_of_periods(texts: Texts, every: Every, last: int = 0) -> Iterator[Texts]:
    """The texts of each period together with those of the last before it that has any."""
    starts = starts_of(texts.rows["day"], every)
    periods = [places for places in grouped(starts) if starts[places[0]] != UNDATED]
    for pair in list(pairwise(periods))[-last:]:
        yield texts[np.sort(np.concatenate(pair))]


def grouped(values: Ints) -> list[Ints]:
    """The places of each value, from the least value to the greatest."""
    order = np.argsort(values, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(values[order])) + 1)


@dataclass(frozen=True)
class Question:
    """Texts, and how much to list of them. Several audiences can share the work of one."""

    mentions: Mentions
    texts: Texts | None
    by: Mapping[str, str | None] = field(default_factory=dict)
    top: int = 10
    examples: int = 0

    @cached_property
    def sample(self) -> Sample:
        assert self.texts
        return Sample(self.texts, self.mentions.vocabulary)

    def distinctive(self, audience: Audience, versus: Audience | None) -> TermList:
        found = self._withheld(audience, versus)
        if self.texts:
            first = self._side(audience)
            second = self._side(versus) if versus else first.rest()
            self._fill(found, first, second, self.sample.mass(), [first, second])
        return found

    def rising(self, audience: Audience | None, every: Every) -> TermList:
        """The texts are those of two periods."""
        found = self._withheld(audience, None)
        if self.texts:
            starts, side = starts_of(self.texts.rows["day"], every), self._side(audience)
            found["previous"] = name_of(int(starts.min()), every)
            found["period"] = name_of(int(starts.max()), every)
            later, told = starts == starts.max(), [side, side.rest()] if audience else []
            self._fill(found, side.among(later), side.among(~later), self.sample.mass(later), told)
        return found

    def _withheld(self, audience: Audience | None, versus: Audience | None) -> TermList:
        return {
            "by": dict(self.by),
            "period": None,
            "previous": None,
            "audience": audience.spec if audience else None,
            "versus": versus.spec if versus else None,
            "status": "withheld",
            "texts": len(self.texts) if self.texts else 0,
            "writers": self.sample.writers() if self.texts else 0,
            "declared": 0,
            "terms": [],
        }

    def _side(self, audience: Audience | None) -> Side:
        return Side.of(audience, self.sample.texts.rows, self.mentions.layout)

    def _fill(
        self, found: TermList, first: Side, second: Side, mass: Floats, told: list[Side]
    ) -> None:
        """`told` are the audiences that an example must not place its writer in."""
        sample = self.sample
        sizes = (round(float(mass @ side.weight), _DIGITS) for side in (first, second))
        if min(sizes) < self.mentions.settings.min_size:
            return
        settled = np.isin(first.weight, (0, 1)) & np.isin(second.weight, (0, 1))
        found["declared"] = int(np.sum(settled & (sample.texts.rows["declared"] >= 0).any(axis=1)))
        compared = contrast((first, second), mass, sample.terms, found["period"] is not None)
        ratio, low, _ = compared.ratio
        order = np.lexsort((-low, ~compared.clear))
        order = order[ratio[order] > 1 + 10**-_DIGITS]
        for term in self._chosen(order, first.weight > 0):
            known, users = sample.known[term], sample.users(term)
            listed: ListedTerm = {
                "term": known.spelling,
                "kind": "subject" if known.is_subject else "style",
                "writers": sample.writers(users),
                "rate": _figure(compared.rate[:, term]),
                "versus_rate": _figure(compared.versus_rate[:, term]),
                "ratio": _figure(compared.ratio[:, term]),
                "clear": bool(compared.clear[term]),
            }
            if self.examples:
                tells = any(side.weight[users].mean() >= TELLING for side in told)
                listed["examples"] = [] if tells else examples_of(sample, term, self.examples)
            found["terms"].append(listed)
        found["status"] = "ok" if found["terms"] else "no_terms"

    def _chosen(self, order: Ints, possible: Mask) -> Iterator[int]:
        for is_subject, count in ((True, self.top), (False, self.top // 2)):
            terms = (x for x in order.tolist() if self.sample.known[x].is_subject == is_subject)
            yield from islice(self._fit_to_show(terms, possible), count)

    def _fit_to_show(self, terms: Iterator[int], possible: Mask) -> Iterator[int]:
        """`possible` marks the texts that may be on the side whose terms these are."""
        sample, shown = self.sample, list[set[str]]()
        for term in terms:
            words, users = set(sample.known[term].words), sample.users(term)
            repeats = any(words <= each or each <= words for each in shown)
            if repeats or not sample.has_enough_writers(users[possible[users]]):
                continue
            if not sample.is_piece(term):
                shown.append(words)
                yield term


def _figure(numbers: Floats) -> Figure:
    value, low, high = (float(f"{number:.{_DIGITS}g}") for number in numbers)
    return {"value": value, "low": low, "high": high}
