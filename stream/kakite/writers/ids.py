"""Which values of a field name one person."""

import re
from collections.abc import Mapping
from typing import Any

from kakite.records.categories import identifier_at
from kakite.records.fields import lookup

# What systems write where there is no id, with any signs around it. Zeros include the nil UUID.
_PLACEHOLDER = re.compile(
    r"-1|[\W_0]*(?:null|nil|none|nan|n/?a|undefined|unknown|true|false|(?:anon|anonymous|guest"
    r"|deleted)(?:[ _-]?user)?|不明|なし|未登録|非公開|未設定"
    r"|(?:匿名|匿名希望|ゲスト|名無し|非会員|退会済み?)(?:さん|様|ユーザー?)?)[\W_]*|[\W_0]*",
    re.IGNORECASE,
)
_EXACT_FLOATS = 2**53


def id_of(value: object) -> bytes:
    """What `id_at` gives for a field with this value."""
    return id_at({"id": value}, "id")


def id_at(record: Mapping[str, Any], path: str) -> bytes:
    """Empty if the value could stand for several people."""
    name = identifier_at(record, path)
    if not name or _PLACEHOLDER.fullmatch(name):
        return b""
    # A float this large has lost the digits that told it from its neighbours.
    if len(name) > 15 and isinstance(x := lookup(record, path), float) and abs(x) >= _EXACT_FLOATS:
        return b""
    return name.encode(errors="replace")
