"""One spelling for texts that differ only in encoding habits, white space or markup."""

import html
import re
import unicodedata

from kakite.text.translation import without_translation

MAX_TEXT_CHARACTERS = 200_000

_ENTITY = re.compile(r"&#?[0-9A-Za-z]{1,32};")
# No pattern reads past the next "<", which keeps unclosed markup linear.
_CODE = re.compile(r"<(script|style)\b[^<>]*>[^<]*</\1\s*>|<![^<>]*>", re.IGNORECASE)
_BLOCK_TAG = re.compile(
    r"</?(?:br|p|div|li|[ou]l|t[dhr]|table|h[1-6r]|blockquote|section|article)\b[^<>]*>",
    re.IGNORECASE,
)
_TAG = re.compile(r"</?[A-Za-z][A-Za-z0-9:-]*(?:[\s/][^<>]*)?>")
_URL = re.compile(r"(?:https?://|www\.)[!#-'*-;=?-~]+")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
# Excel writes a control character as _x000D_, and some exports write a line break as \n.
_ESCAPES = re.compile(r"(?:_x[0-9A-Fa-f]{4}_)+")
_WRITTEN_BREAK = re.compile(r"(?:\\r)?\\n")
# Systems give the same key different code points. Models know the ones that Windows gives.
_TWINS = {**dict.fromkeys("〜〰∼⁓", "~"), **dict.fromkeys("‐‑‒–−", "-"), "—": "―"}
_FULL_WIDTH = ("\u3000", "…", *map(chr, range(ord("！"), ord("～") + 1)))
_NARROW = {wide: unicodedata.normalize("NFKC", wide) for wide in _FULL_WIDTH} | _TWINS
_WIDE = re.compile(f"[{''.join(_NARROW)}]")
# What NFKC makes of a voicing mark that was typed after its kana, as in こ゛.
_LOOSE_MARK = re.compile("[ぁ-ヾ] [\u3099\u309a]")
# NFKC is quadratic in a run of combining marks, so long texts go through it in pieces.
_PIECE_LENGTH = 1000
_PIECE = re.compile(rf"(?s).{{1,{_PIECE_LENGTH}}}[\u0300-\u036f\u3099\u309a\uff9e\uff9f]{{0,8}}")


def normalise(text: str) -> str:
    """Apply NFKC, drop markup, URLs and machine translation, and make blanks or controls one space.

    >>> normalise(" <b>ｺﾞﾊﾝ</b>が\\r\\n\\0おいしい！ https://example.com ")
    'ゴハンが おいしい!'
    """
    if "_x" in text:
        text = _ESCAPES.sub(_unescape, text)
    if "\\" in text:
        text = _WRITTEN_BREAK.sub("\n", text)
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    text = _compose(text)[:MAX_TEXT_CHARACTERS]  # NFKC can make one character eighteen
    if "\u3099" in text or "\u309a" in text:
        text = _LOOSE_MARK.sub(_join_mark, text)
    if "<" in text:
        text = _TAG.sub("", _BLOCK_TAG.sub("\n", _CODE.sub("", text)))
    text = without_translation(text)
    if "://" in text or "www." in text:
        text = _URL.sub("", text)
    if not text.isprintable():
        text = " ".join(text.split())
        if not text.isprintable():
            text = _CONTROL.sub(" ", _INVISIBLE.sub("", text))
    return " ".join(text.split()) if " " in text else text


def _narrow(wide: re.Match[str]) -> str:
    return _NARROW[wide[0]]


def _unescape(escapes: re.Match[str]) -> str:
    """Each is one unit of UTF-16, so an emoji takes two."""
    units = bytes.fromhex(escapes[0].replace("_", "").replace("x", ""))
    return units.decode("utf-16-be", "surrogatepass")


def _join_mark(loose: re.Match[str]) -> str:
    joined = unicodedata.normalize("NFC", loose[0].replace(" ", ""))
    return joined if len(joined) == 1 else loose[0]


def _compose(text: str) -> str:
    # NFKC passes quickly over a text that needs nothing, so the usual changes are made first.
    text = _WIDE.sub(_narrow, text)
    if len(text) <= _PIECE_LENGTH:
        return unicodedata.normalize("NFKC", text)
    return "".join(unicodedata.normalize("NFKC", piece) for piece in _PIECE.findall(text))
