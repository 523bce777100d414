"""A pasted text, as the page explains it."""

from kakite.dashboard.rows import Json
from kakite.model.explain import Account
from kakite.pipeline.explain import explain_first
from kakite.pipeline.pipeline import Pipeline
from kakite.records.schema import REASON_BY_STATUS

LONGEST_TEXT = 20_000


def explanation(pipeline: Pipeline, text: str) -> Json:
    found = explain_first(pipeline, text)
    if reason := REASON_BY_STATUS.get(found.status):
        return {"reason": reason}
    attributes = {account.name: _described(account) for account in found.accounts}
    return {"model": pipeline.model.id, "words": found.words, "attributes": attributes}


def _described(account: Account) -> Json:
    columns = account.prior.tolist(), account.p.tolist(), account.moves.T.round(7).tolist()
    classes = {
        name: {"prior": prior, "p": p, "words": moves[:-1], "length": moves[-1]}
        for name, prior, p, moves in zip(account.classes, *columns, strict=True)
    }
    return {"label": account.label, "range": account.range, "classes": classes}
