"""A whole source as lists of terms."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext

from kakite.audiences.read.entry import Entry
from kakite.audiences.read.rows import ParsedRows, RowReader
from kakite.audiences.read.whole import read_whole
from kakite.audiences.specs import Audience, each_class, read_audience
from kakite.audiences.voices.examples import refuse_telling_fields
from kakite.audiences.voices.lists import Question, grouped, in_pairs_of_periods
from kakite.audiences.voices.mentions import Mentions, Scope, Spread, Texts
from kakite.audiences.voices.result import TermList
from kakite.audiences.voices.settings import VoicesSettings
from kakite.errors import KakiteError
from kakite.files.read import FileRow
from kakite.processes import process_pool
from kakite.records.field_check import TEXT, WRITER
from kakite.records.record import Record

log = logging.getLogger(__name__)

MAX_LISTS = 10_000
# So many records that were scored, and none with a text, are no accident.
PATIENCE = 1000

_BATCHES_A_JOB = 16  # so that no process waits long for the last of the others


def find_voices(
    settings: VoicesSettings,
    complain: Callable[[str], None],
    records: Iterator[FileRow[Record]] | None = None,
) -> list[TermList]:
    """`complain` is told of each record or field that could not be read."""
    reader = RowReader(settings, settings.every)
    mentions = Mentions(settings, keeps_wording=settings.examples > 0)

    def add(entries: Sequence[Entry]) -> ParsedRows:
        batch = reader.read(entries)
        if reader.check.records:
            _audiences(settings, reader)  # a slip is refused before the rest is read
        mentions.add(entries, batch, reader)
        if len(mentions.waiting) >= _BATCHES_A_JOB * settings.jobs:
            mentions.read_all(spread)
        if mentions.without_text >= PATIENCE:
            _require_text(mentions, reader)
        return batch

    with process_pool(settings.jobs) if settings.jobs > 1 else nullcontext() as pool:
        spread: Spread = pool.map if pool else map
        # Without its writer, one person's term could pass for that of five.
        read_whole(reader, add, complain, records, also_required=[WRITER])
        mentions.read_all(spread)
    _require_text(mentions, reader)
    if not (texts := mentions.within(Scope())):
        return []
    audiences, versus = _audiences(settings, reader)
    lists = []
    for question in _questions(settings, mentions, texts, len(audiences)):
        for audience in audiences:
            if settings.every:
                lists.append(question.rising(audience, settings.every))
            elif audience:
                lists.append(question.distinctive(audience, versus))
    return lists


def _audiences(
    settings: VoicesSettings, reader: RowReader
) -> tuple[Sequence[Audience | None], Audience | None]:
    """Those to list, and the one that they are compared with."""
    classes = reader.layout.classes
    if settings.examples:
        refuse_telling_fields(settings, [*settings.by, *reader.filter.paths], [*classes])
    if settings.every:
        return reader.audiences or [None], None
    audiences = reader.audiences or each_class(classes)
    versus = None if settings.versus is None else read_audience(settings.versus, classes, "versus")
    for each in audiences:
        members = each.members(classes)
        if (members == (versus.members(classes) if versus else True)).all():
            raise KakiteError(f"--audience {each.spec!r} leaves nobody else to compare it with")
    return audiences, versus


def _require_text(mentions: Mentions, reader: RowReader) -> None:
    if mentions.without_text and not mentions.with_text:
        missing = reader.check.missing([TEXT])
        raise KakiteError(
            "the records have estimates but not their texts. Name the field with --text-field, or "
            "enrich them again with it among the --keep-field"
            + (f". {reader.check.explain(missing)}" if missing else "")
        )


def _questions(
    settings: VoicesSettings, mentions: Mentions, texts: Texts, audiences: int
) -> Iterator[Question]:
    """One for each segment, or for each of its periods. A small segment is not even named."""
    names, small, asked = list(mentions.segments), 0, 0
    segments = {names[texts.rows["segment"][x[0]]]: x for x in grouped(texts.rows["segment"])}
    for name in sorted(segments, key=lambda name: [(each is None, each or "") for each in name]):
        by = dict(zip(settings.by, name, strict=True))
        if by and len(segments[name]) < settings.min_size:
            small += 1
            continue
        own = texts[segments[name]]
        whole = Question(mentions, own, by, settings.top, settings.examples)
        if by and whole.sample.writers() < settings.min_size:
            small += 1
            continue
        for part in in_pairs_of_periods(own, settings.every) if settings.every else [own]:
            if (asked := asked + audiences) > MAX_LISTS:
                raise KakiteError(
                    f"there would be more than {MAX_LISTS:,} lists; "
                    "ask for fewer audiences, fewer segments or longer periods"
                )
            yield (
                Question(mentions, part, by, settings.top, settings.examples)
                if settings.every
                else whole
            )
    if small:
        log.warning(
            f"segments with under {settings.min_size} writers are left out",
            extra={"segments": small},
        )
