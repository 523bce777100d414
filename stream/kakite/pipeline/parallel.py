"""The stateless step of the pipeline, spread over processes."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from functools import cache

from kakite.pipeline.enrichment import Enrichment, Prepared
from kakite.pipeline.pipeline import Pipeline
from kakite.pipeline.settings import PipelineSettings
from kakite.processes import process_pool
from kakite.records.codecs.codec import Codec
from kakite.records.record import Value


def prepare_in_parallel(
    enrichment: Enrichment, batches: Iterable[Sequence[Value]], jobs: int
) -> Iterator[Prepared]:
    """`Enrichment.prepare` of each batch, in order, reading only a few batches ahead."""
    settings, codec = enrichment.pipeline.settings, enrichment.codec
    with process_pool(jobs) as pool:
        pending: deque[Future[Prepared]] = deque()
        for values in batches:
            pending.append(pool.submit(_prepare, settings, codec, values))
            if len(pending) > 2 * jobs:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


_pipeline = cache(Pipeline)


def _prepare(settings: PipelineSettings, codec: Codec, values: Sequence[Value]) -> Prepared:
    return Enrichment(_pipeline(settings), codec).prepare(values)
