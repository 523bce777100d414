"""What a batch of texts says. It depends on nothing else, so any process can find it."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

import numpy as np

from kakite.arrays import Ints
from kakite.audiences.voices.copies import Signatures, signatures_of
from kakite.text.contacts import without_contacts
from kakite.text.normalise import normalise
from kakite.text.terms import Term, terms_in


class Said(NamedTuple):
    """A text's `keys` end at its place in `stops`. `uses` counts the texts that have each term."""

    wording: list[str]
    keys: Ints
    stops: Ints
    uses: Counter[Term]
    signatures: Signatures


def said_in(texts: Iterable[str]) -> Said:
    wording = [without_contacts(normalise(text)) for text in texts]
    terms = list(map(set, terms_in(wording)))
    keys = [sorted({term.key for term in each}) for each in terms]
    stops = np.cumsum([0, *map(len, keys)], dtype=np.int32)
    columns = np.fromiter(chain.from_iterable(keys), np.int32, stops[-1])
    uses = Counter(chain.from_iterable(terms))
    return Said(wording, columns, stops, uses, signatures_of(wording))
