"""A cheap description of wording, to tell a change of subject from a change of writers."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kakite.audiences.layout import PROFILE

OPENING = 200  # characters read of each text; a bucket's count fits in a byte
GOLDEN = np.uint32(2654435761)  # spreads neighbouring code points over the buckets


def profile(texts: Sequence[str]) -> NDArray[np.uint8]:
    """How many of each text's opening characters fall in each bucket: (texts, PROFILE)."""
    openings = [text[:OPENING] for text in texts]
    points = np.frombuffer("".join(openings).encode("utf-32-le", "surrogatepass"), np.uint32)
    buckets = (points * GOLDEN >> 12) & (PROFILE - 1)
    starts = np.repeat(np.arange(len(texts)) * PROFILE, list(map(len, openings)))
    counts = np.bincount(starts + buckets, minlength=len(texts) * PROFILE)
    return counts.reshape(-1, PROFILE).astype(np.uint8)
