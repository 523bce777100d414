"""Whether a text is Japanese, told from its scripts and, where they leave doubt, its words."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np

from kakite.arrays import Ints, Mask
from kakite.text.chinese import FEWEST_KANJI, reads_as_chinese
from kakite.text.tape import code_points

_NEUTRAL, _HIRAGANA, _KATAKANA, _KANJI, _HANZI, _HANGUL, _ALPHABET = _SCRIPTS = range(7)

_RANGES = {
    _ALPHABET: [("A", "Z"), ("a", "z"), ("À", "\u1fff")],
    _HIRAGANA: [("ぁ", "ゖ")],
    _KATAKANA: [("ァ", "ヺ")],
    _HANGUL: [("\u1100", "\u11ff"), ("가", "힣")],
    _HANZI: [("\u3400", "\u9fff")],
}
# In the Japanese character set, but everyday words only in Chinese.
_CHINESE_CHARACTERS = "很們這嗎吧沒麼讓妳哪跟說裡"
# Words that give away even a Chinese text of two or three characters common in Japanese.
_CHINESE_WORDS = re.compile(
    "非常[好棒不喜方]|[不太真挺超][棒錯]|好吃|好看|可以|我[的是在也不都]|喜歡|謝謝|漂亮|乾淨|服務"
    "|房間|酒店|餐廳|早餐|[太好]了|[也都就還不]是|但是"
)
# A kana or kanji carries about as much as this many letters, and brand names come in letters.
_LETTERS_PER_CHARACTER = 8
# Chinese may borrow a の or the name of a dish, but has no more hiragana than one in this many.
_KANJI_PER_HIRAGANA = 4


def is_japanese(texts: Sequence[str]) -> Mask:
    """Which normalised texts are mainly Japanese, shape (texts,). Kanji alone can be."""
    size = len(texts) * len(_SCRIPTS)
    cells = np.arange(0, size, len(_SCRIPTS)).repeat([len(text) for text in texts])
    cells += _scripts().take(code_points("".join(texts)), mode="clip")
    counts = np.bincount(cells, minlength=size)
    _, hiragana, katakana, kanji, hanzi, hangul, letters = counts.reshape(-1, len(_SCRIPTS)).T
    kana, ideographs = hiragana + katakana, kanji + hanzi
    japanese: Mask = (kana + kanji > hangul + letters / _LETTERS_PER_CHARACTER) & (hanzi <= kana)
    in_doubt = (hiragana * _KANJI_PER_HIRAGANA < ideographs) | (hanzi > 0)
    for row in (japanese & in_doubt).nonzero()[0].tolist():
        given_away = kana[row] == 0 and _CHINESE_WORDS.search(texts[row])
        if given_away or (ideographs[row] >= FEWEST_KANJI and reads_as_chinese(texts[row])):
            japanese[row] = False
    return japanese


@cache
def _scripts() -> Ints:
    """The script of each code point. The last entry stands for all those above it."""
    table = np.full(0x20001, _NEUTRAL, dtype=np.uint8)
    for script, ranges in _RANGES.items():
        for first, last in ranges:
            table[ord(first) : ord(last) + 1] = script
    ideographs = "".join(map(chr, range(0x4E00, 0xA000)))
    table[code_points(ideographs.encode("cp932", "ignore").decode("cp932"))] = _KANJI
    table[code_points(_CHINESE_CHARACTERS)] = _HANZI
    return table
