"""`kakite run`."""

import gc
import logging
import signal
import sys
from contextlib import ExitStack

from kakite.cli.command import command
from kakite.kafka.service.settings import RunSettings

log = logging.getLogger(__name__)

ENDINGS = (signal.SIGTERM, signal.SIGINT)


@command(RunSettings)
def run(settings: RunSettings) -> None:
    """Enrich Kafka topics, exactly once.

    Start more workers with the same settings to share the partitions. SIGTERM or Ctrl-C finishes
    the batch and leaves the group; a second one ends the worker at once, which loses nothing.
    """
    from kakite.kafka.monitoring.health import serving
    from kakite.kafka.service.preview import preview
    from kakite.kafka.service.worker import Worker
    from kakite.pipeline.pipeline import Pipeline

    pipeline = Pipeline(settings)
    if settings.dry_run:
        for line in preview(settings, pipeline, settings.dry_run):
            sys.stdout.buffer.write(line + b"\n")
            sys.stdout.buffer.flush()
        return

    worker = Worker(settings, pipeline)
    # The model is there for good, so no collection need search it.
    gc.freeze()

    received: list[int] = []

    def stop(number: int, _: object) -> None:
        received.append(number)
        worker.stopping = True
        for ending in ENDINGS:
            signal.signal(ending, signal.SIG_DFL)

    for ending in ENDINGS:
        signal.signal(ending, stop)
    with ExitStack() as stack:
        if settings.metrics_port is not None:
            address = settings.metrics_host, settings.metrics_port
            stack.enter_context(serving(*address, worker.health, worker.metrics.registry))
        worker.run()
    if settings.stop_at_end and not worker.reached_end:
        log.warning("stopped before the end; the same command goes on from here")
        sys.exit(128 + received[0])
