"""A record's explanation under what its stream has taught."""

from dataclasses import replace

import numpy as np

from kakite.errors import KakiteError
from kakite.mix.tracker import Tracker
from kakite.model.explain import Explanation, explain
from kakite.pipeline.pipeline import Inputs, Pipeline
from kakite.pipeline.remembering import memory_of
from kakite.records.fields import text_as_record
from kakite.records.schema import annotations


def explain_first(pipeline: Pipeline, text: str) -> Explanation:
    """A text as the first of a stream, which is what `enrich` makes of it alone."""
    inputs = pipeline.read([text_as_record(text, pipeline.settings.text_field)])
    if why := inputs.skipped.get(0):
        raise KakiteError(why.message)
    return explain_next(pipeline, pipeline.tracker("explanation"), inputs)


def explain_next(pipeline: Pipeline, tracker: Tracker, inputs: Inputs) -> Explanation:
    """The one record of `inputs`, with the estimates that it would get if it came next."""
    model, scored = pipeline.model, pipeline.score(inputs)
    held = tracker.in_force(inputs.facts)
    memory, remarks = memory_of(tracker), scored.remarks
    history = memory.observe(remarks, learn=False).history if memory and remarks else None
    made = pipeline.follow(scored, held, history)
    moved = np.log(made.prior[0] / pipeline.follow(scored, held).prior[0])
    [published] = annotations(made.estimates(model, scored.status))
    slope = held.corrections[held.own[0]].slope
    [context] = tracker.context(inputs.facts.context)

    alone = explain(model, inputs.texts[0])
    accounts = []
    for account, own in zip(alone.accounts, model.columns, strict=True):
        parts = context[:, own] - context[:, own].mean(axis=1, keepdims=True)
        estimate = published[account.name]
        accounts.append(
            replace(
                account,
                evidence=account.evidence * slope[own],
                prior=made.prior[0, own],
                p=made.p[0, own],
                context=dict(zip(pipeline.settings.context_paths, parts, strict=True)),
                history=moved[own] - moved[own].mean() if history else None,
                label=estimate["label"],
                abstain_reason=estimate["abstain_reason"],
                range=estimate.get("range"),
            )
        )
    return replace(alone, accounts=tuple(accounts))
