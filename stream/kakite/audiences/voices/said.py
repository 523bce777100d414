"""What a batch of texts says. It depends on nothing else, so any process can find it."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

import numpy as np

from kakite.arrays import Ints
from kakite.audiences.voices.copies import Signatures, signatures_of
from kakite.audiences.voices.vocabulary import Used
from kakite.text.contacts import without_contacts
from kakite.text.normalise import normalise
from kakite.text.terms import terms_in


class Said(NamedTuple):
    """A text's `keys` end at its place in `stops`."""

    wording: list[str]
    keys: Ints
    stops: Ints
    uses: list[Used]
    signatures: Signatures


def said_in(texts: Iterable[str]) -> Said:
    wording = [without_contacts(normalise(text)) for text in texts]
    terms = list(map(set, terms_in(wording)))
    keys = [sorted({term.key for term in each}) for each in terms]
    stops = np.cumsum([0, *map(len, keys)], dtype=np.int32)
    columns = np.fromiter(chain.from_iterable(keys), np.int32, stops[-1])
    uses = [(*term, count) for term, count in Counter(chain.from_iterable(terms)).items()]
    return Said(wording, columns, stops, uses, signatures_of(wording))
