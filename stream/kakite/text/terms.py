"""The words and short phrases of a text, as a reader would name them.

Each word gets a letter for its part of speech, and patterns of those letters find the terms.
"""

import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from kakite.text.tokenize import entries_of, parts_of_speech

LONGEST_TERM = 20
KEYS = 2**31 - 1  # so that a key can be the column of a sparse matrix

# The first part of speech that fits gives the letter.
_LETTERS = {
    "名詞,数詞": "D",
    "名詞,助動詞語幹": ".",
    "名詞,普通名詞,副詞可能": "T",  # of time or place: 今回, 近く
    "名詞,普通名詞,形状詞可能": "Q",  # a noun or a quality: 自然, 不便
    "名詞,普通名詞,サ変形状詞可能": "Q",
    "名詞": "N",
    "接頭辞": "P",
    "接尾辞,名詞的,助数詞": "C",
    "接尾辞,名詞的,副詞可能": "T",
    "接尾辞,名詞的": "S",
    "接尾辞,形容詞的": "X",  # にくい
    "接尾辞,形状詞的": "Y",  # 的
    "形状詞,助動詞語幹": ".",
    "形状詞": "K",
    "形容詞": "A",
    "動詞,一般": "V",
    "副詞": "R",
    "助詞,格助詞": "c",
}
# Grammar that UniDic's parts of speech do not tell apart, by part of speech and lemma.
_GRAMMAR = {
    (kind, lemma): letter
    for letter, kind, lemmas in [
        ("g", "助詞", "が"),
        ("w", "助詞", "は も"),
        ("o", "助詞", "の"),
        ("i", "助詞", "に"),
        ("d", "助動詞", "だ です"),
        ("m", "助動詞", "ます"),
        ("n", "助動詞", "ない ず"),
        ("n", "形容詞", "無い"),
        ("r", "助動詞", "れる られる"),
        ("t", "助詞", "て"),
        ("e", "動詞", "居る"),
        ("e", "助動詞", "てる"),
        ("a", "動詞", "有る"),
        ("s", "動詞", "為る 出来る"),
        # Nouns and verbs that only carry a clause, or point at something else.
        ("T", "名詞", "事 物 訳 筈 方 方々 為 感じ 気 程度 御陰 自分 上記 前述 通り"),
        (".", "動詞", "言う 関する 対する 於く 因る つく 知れる"),
        ("S", "名詞", "点 面 形 無し"),  # vague alone, but not in 改善点
        ("L", "名詞", "所"),
        ("H", "接頭辞", "御"),
        ("Z", "接尾辞", "さん 様 ちゃん 達 等"),  # polite or plural
    ]
    for lemma in lemmas.split()
}
_SYNONYMS = {"子": "子供"}
_CONTINUATIVE = "連用形"  # the form in which a verb starts a compound: 待ち時間
_CONDITIONAL = "仮定形"  # 行かなければ denies nothing
# A term is the same with and without these.
_IGNORED = "HZhgwodmate"
_INFLECTED = "AVIXn"

_NOUN = r"(?:(?:[PH]*+(?:[NQ]|[KI](?=[NS])|[AI]X?(?=S)|(?<=H)I)[SZ]*+(?:h(?=N))?)++|VL)"
_NOT = r"(?:d?w?(?:n|amn))"
_QUALITY = rf"(?:[PH]*(?:A|[KQ](?![NSQ])){_NOT}?)"
_FAILS = r"(?:X|r?(?:t?e)?m?n)"  # after a verb: にくい, ない, れていません
_TERMS = re.compile(
    r"P*D++[NCSTL]?[CSZ]*"  # an amount is no term
    rf"|(?P<quality>[PH]*Q(?![NSQgwcs]){_NOT}?)"  # 自然な, but not 自然が
    rf"|(?P<noun>{_NOUN})(?:(?P<derived>[XYn]|s{_FAILS})|(?=(?P<verbal>[si]))"
    rf"|(?=(?P<phrase>[gw]R?(?:{_QUALITY}|n|amn|(?:[VI]|[NQ]?s){_FAILS})|o{_NOUN}(?![sYn])))|)"
    rf"|(?P<other>{_QUALITY}|[VI]{_FAILS}?|R)"
)
_FRAGMENT = re.compile(r"[ぁ-ヿA-Za-z]|[ーッっァィゥェォャュョンん].*|.*[^-\w].*")


class Term(NamedTuple):
    """One use of a term. All its spellings have the same `words`, and so the same `key`.

    A noun is no subject where it acts as a verb or may be an adverb: 利用する, 本当に.
    """

    key: int
    spelling: str
    as_subject: bool
    words: tuple[str, ...]


@dataclass(slots=True, eq=False)  # so that a tuple of words is quick to look up
class _Word:
    letter: str
    written: str
    base_form: str
    lemma: str


def terms_in(texts: Iterable[str]) -> Iterator[list[Term]]:
    """The terms of each normalised text, in order. Nouns, and phrases about them, are subjects.

    >>> [terms] = terms_in(["駐車場がとても狭くて、子どもたちは退屈でした"])
    >>> [term.spelling for term in terms]
    ['駐車場', '駐車場が狭い', 'とても', '狭い', '子どもたち', '子どもたちは退屈', '退屈']
    """
    # MeCab passes over a space, which would join the words on its two sides.
    return map(_terms, entries_of(text.replace(" ", "、").replace("|", "、") for text in texts))


def _terms(entries: list[str]) -> list[Term]:
    words = tuple(map(_word, entries))
    found = []
    for match in _TERMS.finditer("".join([word.letter for word in words])):
        if kind := match.lastgroup:
            start, stop = match.span()
            found.append(_term(words[start:stop], kind in ("noun", "phrase")))
            if kind == "phrase":
                found.append(_term(words[start : match.end(kind)], True))
    return [term for term in found if term]


@lru_cache(maxsize=65536)
def _word(entry: str) -> _Word:
    context, written, *known = entry.split("|")
    tag = parts_of_speech()[int(context)]
    base_form, lemma = known or (written, written)
    # A name's lemma is only its reading, which other names share.
    lemma = written.casefold() if not known or "固有名詞" in tag else lemma.partition("-")[0]
    lemma = _SYNONYMS.get(lemma, lemma)
    base_form = re.sub("(?<=.)ずる$", "じる", base_form)  # UniDic takes 感じた for the old 感ずる
    letter = _GRAMMAR.get((tag.partition(",")[0], lemma)) or next(
        (letter for start, letter in _LETTERS.items() if tag.startswith(start)), "."
    )
    if letter == "V" and _CONTINUATIVE in tag:
        letter = "I"
    elif letter == "n" and _CONDITIONAL in tag:
        letter = "."
    return _Word("h" if written == "-" else letter, written, base_form, lemma)


@lru_cache(maxsize=65536)
def _term(words: tuple[_Word, ...], as_subject: bool) -> Term | None:
    # An adverb inside a phrase is left out, and the last word loses its inflection.
    *head, last = [word for word in words if word.letter != "R"] or words
    inflects = last.letter in _INFLECTED and last.lemma != "ず"
    is_noun = last.letter == "I" and bool(head)  # お勧め
    ending = last.base_form if inflects and not is_noun else last.written
    spelling = "".join([word.written for word in head]) + ending
    if len(spelling) > LONGEST_TERM or _FRAGMENT.fullmatch(spelling):
        return None
    lemmas = tuple(
        "ない" if word.letter == "n" else word.lemma
        for word in (*head, last)
        if word.letter not in _IGNORED
    )
    return Term(zlib.crc32("".join(lemmas).encode()) % KEYS, spelling, as_subject, lemmas)
