"""A file through the pipeline, as one partition."""

import logging
from collections import deque
from collections.abc import Iterator

from kakite.files.batches import batches
from kakite.files.lines import is_live, name_of
from kakite.files.read import Row, format_of, read_values
from kakite.files.settings import FileSettings
from kakite.pipeline.fields import MISSING, lookup
from kakite.pipeline.parallel import prepare_in_parallel
from kakite.pipeline.pipeline import Pipeline
from kakite.pipeline.records import Rejected, parse
from kakite.pipeline.text_check import ENOUGH, TextCheck

log = logging.getLogger(__name__)

_LAYOUT = "A file holds one JSON object a line, unless its extension or --format says otherwise"
_UNSEEN = "no record has these fields of --keep-field or --label-field; check their spelling"


def enrich_file(
    pipeline: Pipeline, source: str, settings: FileSettings, jobs: int
) -> Iterator[tuple[bytes, list[str]]]:
    """JSON Lines, a batch at a time, and a message for each problem in the batch."""
    name, paths = name_of(source), pipeline.settings.text_field
    plain_text = format_of(source, settings) == "text"
    check = TextCheck(paths, passed=plain_text)
    unseen = pipeline.other_fields
    under_way: deque[list[Row[bytes]]] = deque()

    def read() -> Iterator[list[bytes]]:
        for rows in batches(source, read_values(source, settings, paths, pipeline.other_fields)):
            under_way.append(rows)
            values = [row.value for row in rows if isinstance(row.value, bytes)]
            for value in values:
                if check.passed:
                    break
                check.inspect(value)
            if not plain_text:
                unseen[:] = _absent(unseen, values)
            yield values

    # Reading ahead would hold a live stream's records back until more came.
    if jobs > 1 and not is_live(source):
        prepared = prepare_in_parallel(pipeline.settings, read(), plain_text, jobs)
    else:
        prepared = (pipeline.prepare(values, plain_text) for values in read())
    tracker = pipeline.tracker(name)
    for batch in prepared:
        [outputs] = pipeline.finish(batch, [(tracker, len(batch.bodies))]).outputs
        yield _sort_out(under_way.popleft(), iter(outputs))

    if not check.passed and check.misses:
        finding = f"{check.finding}. {_LAYOUT}"
        if check.misses >= ENOUGH:
            yield b"", [f"{name}: {finding}"]
        else:
            log.warning(finding, extra={"stream": name})
    elif unseen and check.passed and not plain_text:
        log.warning(_UNSEEN, extra={"stream": name, "fields": unseen})


def _absent(paths: list[str], values: list[bytes]) -> list[str]:
    """The paths that none of the records has. Parsing stops once all have been seen."""
    for value in values:
        if paths and isinstance(record := parse(value), dict):
            paths = [path for path in paths if lookup(record, path) is MISSING]
    return paths


def _sort_out(
    rows: list[Row[bytes]], outputs: Iterator[bytes | Rejected]
) -> tuple[bytes, list[str]]:
    lines, problems = [], []
    for row in rows:
        output = row.value if isinstance(row.value, Rejected) else next(outputs)
        if isinstance(output, Rejected):
            problems.append(f"{row.place}: {output.message}")
        else:
            lines.append(output)
    return b"\n".join([*lines, b""]), problems
