"""The loop of `kakite run`: join, work, and after any error start over from what is committed."""

import logging
import time
import uuid
from contextlib import suppress

from kafka.errors import KafkaError, KafkaTimeoutError

from kakite.kafka.assignment import Assignment
from kakite.kafka.bounds import Bounds
from kakite.kafka.clients import open_admin
from kakite.kafka.connection import Connection, connect
from kakite.kafka.failures import LASTING, explained
from kakite.kafka.health import Health
from kakite.kafka.metrics import Metrics
from kakite.kafka.read import Polled
from kakite.kafka.settings import RunSettings
from kakite.kafka.topics import create_missing
from kakite.pipeline.pipeline import Pipeline

log = logging.getLogger(__name__)

SURVEY_EVERY_S = 5
RECONNECT_AFTER_S = 1
STALLED_AFTER_S = 30


class Worker:
    def __init__(self, settings: RunSettings, pipeline: Pipeline) -> None:
        self.settings, self.pipeline = settings, pipeline
        self.health = Health()
        self.metrics = Metrics(pipeline.model, self.health)
        self.stopping = False
        """Set it to have the worker finish its batch and leave the group."""
        # One id for the life of the process lets each new producer settle the last one's work.
        self._transactional_id = f"{settings.group}.{uuid.uuid4().hex}"
        self._next_survey = 0.0

    def run(self) -> None:
        """Until stopped or, with `stop_at_end`, done. Once started, it outlasts any outage."""
        with explained(self.settings):
            bounds = self._prepare()
            while not self.stopping:
                try:
                    with connect(self.settings, self._transactional_id) as connection:
                        self._work(connection, bounds)
                except KafkaError as error:
                    self._recover(error)
        log.info("stopped")

    def _prepare(self) -> Bounds:
        settings = self.settings
        deadline = time.monotonic() + settings.tuning.bootstrap_timeout_ms / 1000
        while True:
            try:
                with open_admin(settings) as admin:
                    bounds = Bounds.resolve(admin, settings)
                    create_missing(admin, settings, bounds.widest_topic)
            except KafkaError as error:
                if time.monotonic() >= deadline:
                    raise
                self._recover(error)
            else:
                log.info(
                    "started", extra={"group": settings.group, "model": self.pipeline.model.id}
                )
                return bounds

    def _recover(self, error: KafkaError) -> None:
        if isinstance(error, LASTING):
            raise error
        self._let_go()
        self.metrics.reconnects.inc()
        log.warning("reconnecting", extra={"error": str(error)})
        time.sleep(RECONNECT_AFTER_S)

    def _work(self, connection: Connection, bounds: Bounds) -> None:
        assignment: Assignment | None = None
        began = time.monotonic()
        while not self.stopping:
            polled, group = connection.poll()
            if assignment and polled is not None and group == assignment.group:
                self._step(assignment, polled)
            else:
                self._let_go()
                context = self.settings, self.pipeline, bounds, self.metrics, connection
                assignment = Assignment(*context, group) if group else None
                if assignment:
                    began = time.monotonic()
            if assignment and time.monotonic() >= self._next_survey:
                self._survey(assignment)
            stalled = min(self.health.seconds_without_progress, time.monotonic() - began)
            if stalled > STALLED_AFTER_S:
                raise KafkaTimeoutError(f"no progress in {STALLED_AFTER_S} s")

    def _step(self, assignment: Assignment, polled: Polled) -> None:
        next_commit = time.monotonic() + self.settings.commit_interval_ms / 1000
        if assignment.process(polled):
            self.health.progress()
            time.sleep(max(0, next_commit - time.monotonic()))
        if assignment.group_is_done():
            self.stopping = True

    def _survey(self, assignment: Assignment) -> None:
        # One failure is no reason to leave the group: a leader may be moving.
        with suppress(KafkaError):
            if assignment.survey() == 0:
                self.health.progress()
        self._next_survey = time.monotonic() + SURVEY_EVERY_S

    def _let_go(self) -> None:
        self.health.interrupt()
        self.metrics.forget_partitions()
        self._next_survey = 0.0
