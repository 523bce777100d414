"""`kakite run`."""

import gc
import signal
import sys
from contextlib import ExitStack

from kakite.cli.command import command
from kakite.kafka.settings import RunSettings

ENDINGS = (signal.SIGTERM, signal.SIGINT)


@command(RunSettings)
def run(settings: RunSettings) -> None:
    """Enrich Kafka topics, exactly once.

    Start more workers with the same settings to share the partitions. SIGTERM or Ctrl-C finishes
    the batch and leaves the group; a second one ends the worker at once, which loses nothing.
    """
    from kakite.kafka.health import serving
    from kakite.kafka.preview import preview
    from kakite.kafka.worker import Worker
    from kakite.pipeline.pipeline import Pipeline

    pipeline = Pipeline(settings)
    if settings.dry_run:
        for line in preview(settings, pipeline, settings.dry_run):
            sys.stdout.buffer.write(line + b"\n")
            sys.stdout.buffer.flush()
        return

    worker = Worker(settings, pipeline)
    # A batch is thousands of small objects in no cycle, and the model is there for good.
    gc.freeze()
    gc.set_threshold(20_000)

    def stop(*_: object) -> None:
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
