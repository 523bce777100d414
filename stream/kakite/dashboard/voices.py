"""The lists of words beside a view's figures."""

import math
from collections.abc import Sequence
from dataclasses import replace

from kakite.arrays import Floats
from kakite.audiences.estimate.result import Group
from kakite.audiences.voices.lists import distinctive, rising
from kakite.audiences.voices.mentions import Mentions, Scope
from kakite.dashboard.choices import Choices
from kakite.dashboard.rows import Json, label_of
from kakite.dashboard.timeline import Timeline

TOP = 8

# A mean field, and the highest value of it that is a complaint.
Low = tuple[str, float]


def low_rating(fields: Sequence[str], extent: Floats, chosen: float | None) -> Low | None:
    """Unless she has chosen, the whole numbers below the middle of the first field's scale."""
    if not fields or math.isnan(middle := float(extent[:, 0].mean())):
        return None
    return fields[0], math.ceil(middle) - 1 if chosen is None else chosen


def voices(
    mentions: Mentions,
    scope: Scope,
    choices: Choices,
    chosen: Group,
    timeline: Timeline,
    low: Low | None,
) -> Json | None:
    """None for a group that lumps segments together, whose texts go by their own names."""
    label = label_of(chosen)
    if label["folded"] or label["overflow"]:
        return None
    own, versus = choices.own, choices.versus
    found: Json = {
        "says": distinctive(mentions, scope, own, versus, TOP),
        "low": low,
        "forgotten": mentions.forgotten,
    }
    if low:
        found["complains"] = distinctive(mentions, replace(scope, at_most=low), own, versus, TOP)
    # The very last period may have only just begun.
    if end := timeline.solid_until:
        first, last = scope.days or (1, end)
        lately = replace(scope, days=(first, min(last, end)))
        found["rising"] = rising(mentions, lately, timeline.every, own, TOP)
    return found
