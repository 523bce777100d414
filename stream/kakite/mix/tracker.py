"""Follow one partition: its audiences, what its labels teach, and whether its wording is new."""

import logging
from collections.abc import Mapping

import numpy as np

from kakite.arrays import Floats, Ints
from kakite.mix import drift, state, state1
from kakite.mix.audience import PERIOD, Audience
from kakite.mix.blocks import BLOCK
from kakite.mix.correction import Correction, Corrector, Targets
from kakite.mix.evidence import Evidence, Facts
from kakite.mix.followed import InForce
from kakite.mix.keys import BusyKeys
from kakite.mix.learner import Learner
from kakite.mix.repeats import Repeats
from kakite.mix.rounding import rounded
from kakite.model.model import Model
from kakite.records.estimates import Belief, Mix, Prior
from kakite.sentences import sentence

log = logging.getLogger(__name__)

DOMAIN_BLOCKS = 10
REST = 0
"""The key of the audience of all records that have no busy key."""
NEARLY_ALL = 0.95
"""A key with this much of the traffic of the rest takes over what is known of them."""

ADVICE = {
    "ok": "the stream reads like the model's training text; nothing to do",
    "shifted": "fewer labels are given and ranges are wider: check --text-field, "
    "then name declared labels with --label-field, or run `kakite adapt`",
}


class Tracker:
    """What `observe` returns depends only on the records before, never on their batching.

    Attributes not named in `start` begin at the model's own mix. A `fixed` tracker applies
    nothing that it learns, and still judges the domain. `targets` default to the model's.
    One with no `name` is only tried out, so what happens to it is not logged.
    """

    def __init__(
        self,
        model: Model,
        name: str | None,
        start: Mapping[str, Mix] | None = None,
        fixed: bool = False,
        targets: Targets | None = None,
    ) -> None:
        self.model, self.name, self.fixed = model, name, fixed
        targets = targets or [(each.target,) * len(each.classes) for each in model.attributes]
        self._corrector = Corrector(model, start or {}, targets, fixed)
        self._columns = self._corrector.columns
        self._settings = state.Settings.of(self._corrector.filter.start, fixed, targets)
        self._load(state.State.blank(self._corrector, self._settings))
        self._refit()

    @property
    def belief(self) -> Belief:
        """Of the whole partition: the priors of its audiences, weighted by their recent traffic."""
        counts = {key: self._keys.count(key) for key in self._audiences if key != REST}
        counts[REST] = max(self._keys.traffic - sum(counts.values()), 1)
        mix = np.average(
            [self._correction(key).mix for key in counts], axis=0, weights=list(counts.values())
        )
        return self._belief([rounded(mix[own]) for own in self._columns.classes])

    def observe(self, evidence: Evidence) -> InForce:
        """Take in records, and give what held for each before it came."""
        counted, size = self._repeats.admit(evidence), len(evidence.known)
        parts, start, taken = [], 0, 0
        while start < size:
            room = BLOCK - self.records % BLOCK
            rows = counted[taken : taken + room]
            stop = int(rows[-1]) + 1 if len(rows) == room else size
            parts.append(held := self.in_force(evidence.facts[start:stop]))
            self._learn(evidence, rows, held.own[rows - start], held.context[rows - start])
            if len(rows) == room:
                self._close_block()
            start, taken = stop, taken + len(rows)
        return InForce.joined(parts, evidence.log_ratio.shape[1])

    def in_force(self, facts: Facts) -> InForce:
        """What would hold for each of these records if it came next. Nothing is taken in."""
        corrections = [audience.correction for audience in self._audiences.values()]
        seats = np.zeros(len(facts.key), int)
        for seat, key in enumerate(self._audiences):
            if key != REST:
                seats[facts.key == key] = seat
        beliefs = [self._belief(correction.priors) for correction in corrections]
        return InForce(beliefs, corrections, seats, self.context(facts.context).sum(axis=1))

    def context(self, values: Ints) -> Floats:
        """(n, fields, k) What each of (n, fields) hashed values adds to the log-odds."""
        if self.fixed or not values.size:
            return np.zeros((*values.shape, self._columns.classes[-1].stop))
        distinct = np.unique(values)
        offsets = np.hstack([learner.context(distinct) for learner in self.learners])
        return offsets.take(distinct.searchsorted(values), axis=0)

    def save(self) -> bytes:
        current = state.State(
            settings=self._settings,
            records=self.records,
            drift=self.drift,
            domain=self.domain,
            versions=self._versions,
            recent=self._recent,
            texts=list(self._repeats.texts.hashes),
            writers=list(self._repeats.writers.hashes),
            directions=self._repeats.directions,
            counters=np.array(self._keys.counters),
            traffic=self._keys.traffic,
            nominees=sorted(self._keys.nominees),
            audiences={key: audience.state for key, audience in self._audiences.items()},
            learners=[learner.state for learner in self.learners],
        )
        return state.encode(current, self.model)

    def restore(self, saved: bytes) -> None:
        """Continue from `save`'s bytes. State that cannot be used is logged and left alone."""
        decode = state1.decode if saved.startswith(state1.FORMAT) else state.decode
        try:
            found = decode(saved, self._corrector)
        except state.UnusableStateError as error:
            self._log(logging.WARNING, "saved prior set aside", {"reason": str(error)})
            return
        self._load(found)
        if found.settings != self._settings:
            for key, audience in self._audiences.items():
                old = audience.correction.priors
                if found.settings.start != self._settings.start:
                    audience.start_over()
                self._rebalance(key, "settings", old)

    def _load(self, saved: state.State) -> None:
        self.records = saved.records
        """Records counted as evidence."""
        self.drift = saved.drift
        """How far the recent wording is from the training text's; see `drift.SHIFTED`."""
        self.domain, self._versions, self._recent = saved.domain, saved.versions, saved.recent
        self._repeats = Repeats(saved.texts, saved.writers, saved.directions)
        self._keys = BusyKeys(saved.counters, saved.traffic, saved.nominees)
        self._audiences = {
            key: Audience(self._corrector, each) for key, each in saved.audiences.items()
        }
        self.learners = [
            Learner(each, ordered=bool(attribute.decades))
            for each, attribute in zip(saved.learners, self.model.attributes, strict=True)
        ]

    def _correction(self, key: int) -> Correction:
        return self._audiences[key].correction

    def _belief(self, priors: list[Mix]) -> Belief:
        return Belief(self.domain, tuple(map(Prior, priors, self._versions)))

    def _learn(self, evidence: Evidence, rows: Ints, seats: Ints, context: Floats) -> None:
        """Count these rows, all of one block."""
        tallies, sample = evidence.tallies[rows], evidence.sample(rows, context)
        self.records += len(rows)
        self._recent[-1] += tallies.sum(axis=0, dtype=np.int16)
        if (keys := evidence.facts.key[rows]).any():
            self._keys.add(keys)
        audiences = list(self._audiences.values())
        for seat, audience in enumerate(audiences):
            own = seats == seat if len(audiences) > 1 else slice(None)
            audience.add(tallies[own], sample[own])
        declared = evidence.facts.declared[rows]
        for place in np.flatnonzero(declared.max(axis=1) >= 0).tolist():
            correction = audiences[seats[place]].correction
            self._teach(evidence, rows[place], correction, declared[place].tolist())

    def _teach(self, evidence: Evidence, row: int, used: Correction, labels: list[int]) -> None:
        text, context = evidence.log_ratio[row], evidence.facts.context[row].tolist()
        logits, centred = (used.slope * text + used.offset).tolist(), (text - used.centre).tolist()
        for learner, own, label in zip(self.learners, self._columns.classes, labels, strict=True):
            if label >= 0:
                x = {"logits": logits[own], "evidence": centred[own], "context": context}
                learner.learn_one(x | {"slope": float(used.slope[own.start])}, label)

    def _close_block(self) -> None:
        self._judge_domain()
        self._recent = np.vstack([self._recent[1 - DOMAIN_BLOCKS :], 0 * self._recent[:1]])
        self._reseat()
        for key, audience in self._audiences.items():
            if cause := audience.due:
                self._rebalance(key, cause, audience.correction.priors)
        if self.records % (PERIOD * BLOCK) == 0:
            self._refit()

    def _judge_domain(self) -> None:
        totals, records = self._recent.sum(axis=0), BLOCK * len(self._recent)
        wording = drift.Wording.of(totals, records, self._columns)
        recent = wording.drift_from(self._corrector.filter.initial.wording)
        self.drift, domain = recent.size, drift.judge(recent, self.domain)
        if domain != self.domain:
            details = {"domain": domain, "drift": round(self.drift, 4), "advice": ADVICE[domain]}
            level = logging.WARNING if domain == "shifted" else logging.INFO
            self._log(level, "domain changed", details)
            self.domain = domain

    def _reseat(self) -> None:
        old = self._audiences
        seated = [key for key in old if key != REST]
        busy = self._keys.elect(seated)
        self._audiences = {
            key: old.get(key) or Audience(self._corrector) for key in [REST, *sorted(busy)]
        }
        leaving = {key: self._keys.count(key) for key in busy if key not in old}
        rest = self._keys.traffic - sum(map(self._keys.count, seated))
        if leaving and 2 * sum(leaving.values()) > rest:
            # What the rest had shown was mostly of these keys.
            self._audiences[REST] = Audience(self._corrector)
            self._announce(REST, old[REST].correction.priors, "keys")
            if leaving[largest := max(leaving, key=leaving.__getitem__)] > NEARLY_ALL * rest:
                self._audiences[largest] = old[REST]

    def _refit(self) -> None:
        if any(learner.state.sums for learner in self.learners):
            for learner, prior in zip(self.learners, self.belief.priors, strict=True):
                learner.refit(prior.mix)

    def _rebalance(self, key: int, cause: str, old: list[Mix]) -> None:
        self._audiences[key].rebalance([learner.slope for learner in self.learners])
        self._announce(key, old, cause)

    def _announce(self, key: int, before: list[Mix], cause: str) -> None:
        moves = zip(self.model.attributes, before, self._correction(key).priors, strict=True)
        for index, (attribute, old, new) in enumerate(moves):
            if new != old:
                self._versions[index] += 1
                details = {
                    "attribute": attribute.name,
                    "audience": "partition" if key == REST else "key",
                    "old": dict(zip(attribute.classes, old, strict=True)),
                    "new": dict(zip(attribute.classes, new, strict=True)),
                    "prior_version": self._versions[index],
                    "cause": cause,
                }
                self._log(logging.INFO, "prior rebalanced", details)

    def _log(self, level: int, event: str, details: Mapping[str, object]) -> None:
        if self.name is not None:
            extra = {"stream": self.name, "records": self.records, **details}
            # Where nobody has set up logging, Python shows a warning's message and nothing more.
            log.log(level, event if log.hasHandlers() else sentence(event, extra), extra=extra)
