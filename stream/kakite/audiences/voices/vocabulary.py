"""How terms are spelt. Texts keep only the keys of their terms, so no count depends on this."""

from collections.abc import Container, Iterable
from dataclasses import dataclass
from typing import Any

# The fields of a `Term`, and how many texts have it. A plain tuple is far quicker to pickle.
Used = tuple[int, str, bool, tuple[str, ...], int]

MAX_TERMS = 300_000
# So large a part of a noun's uses, as the subject or object of something, makes it a subject.
SUBJECT_SHARE = 0.3


@dataclass(slots=True)
class Known:
    words: tuple[str, ...]
    spellings: dict[str, int]
    uses: int = 0
    as_subject: int = 0

    @property
    def spelling(self) -> str:
        """The commonest, whatever order they came in."""
        return min(self.spellings, key=lambda each: (-self.spellings[each], each))

    @property
    def is_subject(self) -> bool:
        return self.as_subject >= SUBJECT_SHARE * self.uses


class Vocabulary:
    """When it is full, the rarer half is dropped. A term that is used again comes back."""

    def __init__(self) -> None:
        self.known: dict[int, Known] = {}

    def add(self, terms: Iterable[Used]) -> None:
        for key, spelling, as_subject, words, uses in terms:
            if (known := self.known.get(key)) is None:
                known = self.known[key] = Known(words, {})
            known.words = words
            known.uses += uses
            known.as_subject += uses * as_subject
            known.spellings[spelling] = known.spellings.get(spelling, 0) + uses
        if len(self.known) > MAX_TERMS:
            by_use = sorted(self.known.items(), key=lambda item: item[1].uses)
            self.known = dict(by_use[-MAX_TERMS // 2 :])

    def saved(self, spelt: Container[int]) -> list[Any]:
        """A term that is not in `spelt` keeps only its counts, until it is used again."""
        return [
            (
                key,
                x.uses,
                x.as_subject,
                *((x.words, x.spellings) if key in spelt else ((), {"": 0})),
            )
            for key, x in self.known.items()
        ]

    def restore(self, saved: list[Any]) -> None:
        self.known = {
            key: Known(tuple(words), spellings, uses, as_subject)
            for key, uses, as_subject, words, spellings in saved
        }
