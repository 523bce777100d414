"""A labelled corpus through the real pipeline, in its own order, as one partition."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from kakite.arrays import Floats, Ints
from kakite.corpus.corpus import Corpus, Labels
from kakite.evaluation.outcomes import Outcomes
from kakite.pipeline.pipeline import Pipeline
from kakite.records.estimates import UNITS, Decisions, Domain, Mix
from kakite.records.labels import UNKNOWN

_BATCH = 2000


@dataclass(frozen=True)
class Rehearsed:
    """One attribute. `prior` is the mean over its labelled texts, and `plain` their own `p`."""

    outcomes: Outcomes
    prior: Mix
    plain: Floats


@dataclass(frozen=True)
class Rehearsal:
    """`domain` is what most records said, once it was known. `attributes` are those with labels."""

    domain: Domain
    attributes: dict[str, Rehearsed]


def rehearse(pipeline: Pipeline, corpus: Corpus, declaring: float) -> Rehearsal:
    """The stream sees the labels of a random share of the writers, each after its own estimate."""
    model, stream = pipeline.model, pipeline.tracker(name=None)
    declared, text = _declared(corpus, declaring), pipeline.settings.text_field[0]
    records = [{**each, text: own} for each, own in zip(corpus.records, corpus.texts, strict=True)]
    batches = []
    for start in range(0, len(corpus), _BATCH):
        inputs = pipeline.read(records[start : start + _BATCH])
        facts = replace(inputs.facts, declared=declared[start : start + _BATCH])
        scored = pipeline.score(replace(inputs, facts=facts))
        made = pipeline.estimate(scored, [(stream, len(inputs.texts))])
        batches.append((made, scored.evidence.log_ratio))
    estimates, evidence = [made for made, _ in batches], np.vstack([each for _, each in batches])
    beliefs = [made.beliefs[each] for made in estimates for each in made.belief.tolist()]

    attributes = {}
    for index, (attribute, labels) in enumerate(zip(model.attributes, corpus.labels, strict=True)):
        if (rows := labels.known).any():
            outcomes = _outcomes(corpus, labels, [made.decisions[index] for made in estimates])
            prior = np.vstack([made.prior(index) for made in estimates])[rows].mean(axis=0)
            plain = np.exp(evidence[rows, model.columns[index]]) * attribute.prior
            attributes[attribute.name] = Rehearsed(
                outcomes.take(rows), tuple(prior.tolist()), plain
            )
    domains = Counter[Domain](each.domain for each in beliefs if each.domain != "unknown")
    return Rehearsal(max(domains, key=domains.__getitem__, default=stream.domain), attributes)


def _outcomes(corpus: Corpus, labels: Labels, batches: list[Decisions]) -> Outcomes:
    columns = ((each.units, each.verdict, each.first, each.last) for each in batches)
    units, verdict, first, last = map(np.concatenate, zip(*columns, strict=True))
    p = units / UNITS
    return Outcomes(labels.values, corpus.writers, corpus.lengths, p, verdict, first, last)


def _declared(corpus: Corpus, share: float) -> Ints:
    declares = np.random.default_rng(0).random(corpus.writers.max() + 1)[corpus.writers] < share
    labels = np.column_stack([each.values for each in corpus.labels])
    return np.where(declares[:, None], labels, UNKNOWN)
