"""Settings from `KAKITE_*` variables and from a TOML file."""

import os
import re
import tomllib
from pathlib import Path

from kakite.errors import KakiteError

PREFIX = "KAKITE_"

# Kubernetes sets these in every pod for a Service whose name starts with kakite.
_SERVICE_LINK = re.compile(r".*_(SERVICE_(HOST|PORT)\w*|PORT_\d+_(TCP|UDP)\w*)=.*|.*_PORT=\w+://.*")


def from_environment() -> dict[str, str]:
    """Variables by setting name. An empty one counts as unset, as Compose leaves them."""
    return {
        name.removeprefix(PREFIX).lower(): value
        for name, value in os.environ.items()
        if name.startswith(PREFIX) and value and not _SERVICE_LINK.fullmatch(f"{name}={value}")
    }


def from_toml(path: Path) -> dict[str, object]:
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise KakiteError(f"{path} is not TOML in UTF-8: {error}") from None
    return {key.replace("-", "_"): value for key, value in table.items()}


def as_variable(name: str) -> str:
    return PREFIX + name.upper()
