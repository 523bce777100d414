"""Words and their parts of speech, from MeCab, as arrays.

MeCab is asked for one formatted string a text, which is three times faster than walking its nodes.
It gives each word's context id, which fixes the part of speech and costs nothing to print.
"""

import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import fugashi
import numpy as np
import unidic_lite

from kakite.arrays import Ints, Mask
from kakite.text.tape import END, Tape, code_points

_DICTIONARY = Path(unidic_lite.DICDIR)
# MeCab is quadratic in a run of one kind of character, so it reads pieces, cut at a sentence's end.
_PIECE_LENGTH = 500
_PIECE = re.compile(rf".{{1,{_PIECE_LENGTH}}}(?:$|(?<=[。!? ]))|.{{{_PIECE_LENGTH}}}")
# The lemma would fold あたし and わたし into 私, so models read the uninflected spelling.
_AS_WRITTEN, _BASE_FORM, _LEMMA = "%m", "%f[10]", "%f[7]"
# A context id has at most four digits.
_PLACES = np.arange(1, 5)[:, None]
_PLACE_VALUES = 10 ** (_PLACES - 1).astype(np.uint32)


@dataclass(frozen=True)
class Tokens:
    """The words of a batch on one tape, a space after each. The arrays have shape (tokens,).

    An `END` token, whose context id is 0, follows each text.
    """

    tape: Tape
    row: Ints
    start: Ints
    stop: Ints
    context: Ints

    def tagged(self, *parts_of_speech: str) -> Mask:
        """Which tokens have a UniDic part of speech that starts in one of these ways."""
        return _contexts_of(parts_of_speech)[self.context]


def tokenize(texts: Sequence[str], base_forms: bool = False) -> Tokens:
    """Split normalised texts into words as written, or into their uninflected spellings."""
    pieces = list(map(_pieces, texts))
    parse = _tagger(_BASE_FORM if base_forms else _AS_WRITTEN).parse
    printed = code_points("\t".join([parse(piece) for text in pieces for piece in text]) + "\t")
    [tabs] = (printed == ord("\t")).nonzero()
    after_id, after_word = tabs[0::2], tabs[1::2]
    before_id = np.concatenate(([-1], after_word[:-1]))
    context = _read_numbers(printed, before_id + 1, after_id)

    widths = after_word - after_id
    stop = widths.cumsum() - 1
    start = stop - widths + 1
    codes = printed.take(np.arange(stop[-1] + 1) + (after_id + 1 - start).repeat(widths))
    codes[stop] = ord(" ")

    row_of_piece = np.arange(len(texts), dtype=np.int32).repeat([len(text) for text in pieces])
    ends_piece = context == 0
    row = row_of_piece.take(ends_piece.cumsum() - ends_piece)
    return Tokens(Tape(codes), row, start, stop, context)


def entries_of(texts: Iterable[str]) -> Iterator[list[str]]:
    """Each word of each normalised text as its context id, spelling, base form and lemma.

    They have `|` between them, which the text must not have. An unknown word has the first two.
    """
    parse = _tagger("|".join((_AS_WRITTEN, _BASE_FORM, _LEMMA)), "|").parse
    # MeCab reads them all first: taking turns with Python is a quarter slower, in cache misses.
    printed = [list(map(parse, _pieces(text))) for text in texts]
    return ([x for piece in pieces for x in piece.split("\t")[:-1]] for pieces in printed)


def known_words(text: str) -> list[str]:
    """The words of one short text that the dictionary has, as written."""
    return [node.surface for node in _tagger(_AS_WRITTEN)(text) if not node.is_unk]


@cache
def parts_of_speech() -> list[str]:
    """Four levels of part of speech and then the inflection, with commas between, by context id."""
    lines = (_DICTIONARY / "left-id.def").read_text(encoding="utf-8").splitlines()
    return [line.partition(" ")[2] for line in lines]


@cache
def _contexts_of(wanted: tuple[str, ...]) -> Mask:
    return np.array([tag.startswith(wanted) for tag in parts_of_speech()])


def _pieces(text: str) -> list[str]:
    return [text] if len(text) <= _PIECE_LENGTH else _PIECE.findall(text)


@cache
def _tagger(word: str, after_id: str = r"\t") -> fugashi.GenericTagger:
    options = [
        *("-r", str(_DICTIONARY / "mecabrc"), "-d", str(_DICTIONARY), "-O", ""),
        *("-F", rf"%phl{after_id}{word}\t", "-U", rf"%phl{after_id}%m\t"),
        *("-E", rf"0{after_id}{END}"),
    ]
    return fugashi.GenericTagger(shlex.join(options))


def _read_numbers(codes: Ints, start: Ints, stop: Ints) -> Ints:
    """The decimal numbers printed at codes[start:stop]."""
    at = stop - _PLACES
    digits = (codes.take(at, mode="clip") - ord("0")) * (at >= start)
    numbers: Ints = (digits * _PLACE_VALUES).sum(axis=0, dtype=np.int32)
    return numbers
