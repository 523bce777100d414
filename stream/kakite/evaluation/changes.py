"""How two sets of estimates of the same texts differ."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kakite.arrays import Floats, Ints, Mask
from kakite.evaluation.measures import Estimate, auc_gain, log_losses, mean
from kakite.evaluation.outcomes import Outcomes


@dataclass(frozen=True)
class Changes:
    """One attribute: the second figure less the first, paired text by text."""

    log_loss: Estimate
    auc: Estimate | None
    accuracy: Estimate
    labelled: Estimate
    range_holds: Estimate | None
    range_width: Estimate | None


def changes_between(old: Outcomes, new: Outcomes, has_range: bool) -> Changes:
    def change(measure: Callable[[Outcomes], Floats | Ints | Mask]) -> Estimate:
        return mean(np.subtract(measure(new), measure(old), dtype=float), old.writers)

    return Changes(
        log_loss=change(lambda seen: log_losses(seen.p, seen.truth)),
        auc=auc_gain(old.p, new.p, old.truth, old.writers),
        accuracy=change(lambda seen: seen.p.argmax(axis=1) == seen.truth),
        labelled=change(lambda seen: seen.verdict >= 0),
        range_holds=change(lambda seen: seen.in_range) if has_range else None,
        range_width=change(lambda seen: seen.last - seen.first) if has_range else None,
    )
