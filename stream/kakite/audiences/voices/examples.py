"""Sentences that show a term in use, and tell nothing of who wrote them."""

import re
import zlib

from kakite.audiences.settings import TallySettings
from kakite.audiences.voices.sample import Sample
from kakite.errors import KakiteError
from kakite.records.names import fold
from kakite.records.record import KEY
from kakite.text.terms import terms_in

# Where so large a part of a term's users is in one audience, an example would place its writer.
TELLING = 0.9
CONTEXT = 30  # characters on each side of the term

_SENTENCE = re.compile(r"[^。!? ]+[。!?]*")


def refuse_telling_fields(settings: TallySettings, paths: list[str], attributes: list[str]) -> None:
    """Texts that were chosen or grouped by their writers' attributes would give those away."""
    labels = {fold(path) for path in settings.label_paths.values()}
    names = {fold(name) for name in (KEY, *attributes)}
    for path in paths:
        if fold(path) in labels or names.intersection(re.split("[._]", fold(path))):
            raise KakiteError(
                f"--examples cannot go with --by or --where on {path}, "
                "which would tell the attributes of each example's writer"
            )


def examples_of(sample: Sample, term: int, count: int) -> list[str]:
    """From different writers, in an order that depends on nothing but the texts."""
    wording, found = sample.texts.wording, dict[int, str]()
    for text in sorted(
        sample.users(term).tolist(), key=lambda at: zlib.crc32(str(wording[at]).encode())
    ):
        if len(found) == count:
            break
        if (writer := sample.writer[text]) not in found:
            sentence = _sentence(wording[text], sample.keys[term])
            if sentence and sentence not in found.values():
                found[writer] = sentence
    return list(found.values())


def _sentence(text: str, key: int) -> str | None:
    sentences: list[str] = _SENTENCE.findall(text)
    for sentence, terms in zip(sentences, terms_in(sentences), strict=True):
        for term in terms:
            if term.key == key:
                # The end of a term may be inflected.
                at = max(sentence.find(term.spelling), sentence.find(term.spelling[:2]), 0)
                start, stop = max(at - CONTEXT, 0), at + len(term.spelling) + CONTEXT
                return "…" * (start > 0) + sentence[start:stop] + "…" * (stop < len(sentence))
    return None
