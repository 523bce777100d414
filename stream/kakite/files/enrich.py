"""Files through the pipeline, each as one partition."""

from collections.abc import Iterator

from kakite.files.batches import batches
from kakite.files.lines import name_of
from kakite.files.read import format_of, read_values, sources
from kakite.files.settings import FileSettings
from kakite.pipeline.pipeline import Pipeline
from kakite.pipeline.records import Rejected


def enrich_files(pipeline: Pipeline, settings: FileSettings) -> Iterator[tuple[bytes, list[str]]]:
    """JSON Lines, a batch at a time, and a message for each of the batch's bad records."""
    for source in sources(settings):
        tracker = pipeline.tracker(name_of(source))
        plain_text = format_of(source, settings) == "text"
        rows = read_values(source, settings, pipeline.settings.text_field, pipeline.other_fields)
        for batch in batches(source, rows):
            values = [row.value for row in batch if isinstance(row.value, bytes)]
            outputs = iter(pipeline.enrich([(tracker, values)], plain_text).outputs[0])
            lines, problems = [], []
            for row in batch:
                output = row.value if isinstance(row.value, Rejected) else next(outputs)
                if isinstance(output, Rejected):
                    problems.append(f"{row.place}: {output.message}")
                else:
                    lines.append(output)
            yield b"\n".join([*lines, b""]), problems
