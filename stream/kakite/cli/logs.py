"""Logs on standard error: sentences on a terminal, and JSON lines for programs."""

import logging
import sys
from datetime import UTC, datetime
from typing import Literal, TextIO

import orjson
from pydantic import Field

from kakite.columns import printable
from kakite.sentences import sentence
from kakite.settings import Settings

_STANDARD_FIELDS = {*vars(logging.makeLogRecord({})), "message", "asctime"}
# It tells of each move of a prior, which would bury a result.
_ROUTINE = "kakite.mix"


class LogSettings(Settings):
    log_level: Literal["debug", "info", "warning", "error"] | None = Field(
        None,
        description="Logs go to standard error, and never hold a text. The default is `info`. "
        "In the `text` format, routine moves of the prior are logged only if you give this.",
    )
    log_format: Literal["text", "json"] | None = Field(
        None, description="Sentences or JSON lines. By default, `text` on a terminal, else `json`."
    )


class _JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **_details(record),
        }
        if record.exc_info:
            entry["exception"] = self.formatException(record.exc_info)
        options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS
        return orjson.dumps(entry, default=str, option=options).decode()


class _SentenceFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        level = f"{record.levelname.title()}: " * (record.levelno != logging.INFO)
        lines = [level + sentence(record.getMessage(), _details(record))]
        if record.exc_info:
            lines += self.formatException(record.exc_info).splitlines()
        return "\n".join(map(printable, lines))


class _AboveProgressBars(logging.StreamHandler[TextIO]):
    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        with tqdm.external_write_mode(self.stream, nolock=True):
            super().emit(record)


def start_logging(settings: LogSettings) -> None:
    """The level is for kakite alone: kafka-python's debug log would print people's texts."""
    as_text = settings.log_format == "text" if settings.log_format else sys.stderr.isatty()
    handler = _AboveProgressBars() if as_text else logging.StreamHandler()
    handler.setFormatter(_SentenceFormatter() if as_text else _JsonFormatter())
    logging.basicConfig(handlers=[handler], level=logging.ERROR, force=True)
    logging.getLogger("kakite").setLevel((settings.log_level or "info").upper())
    quiet = as_text and not settings.log_level
    logging.getLogger(_ROUTINE).setLevel(logging.WARNING if quiet else logging.NOTSET)


def _details(record: logging.LogRecord) -> dict[str, object]:
    return {key: value for key, value in vars(record).items() if key not in _STANDARD_FIELDS}
