"""The loop of `kakite run`: join, work, and after any error start over from what is committed."""

import logging
import time
import uuid
from contextlib import suppress

from kafka.errors import KafkaError, KafkaTimeoutError

from kakite.kafka.client.clients import open_admin
from kakite.kafka.client.consumer import Polled
from kakite.kafka.client.failures import (
    PERMANENT,
    PERMANENT_IF_REPEATED,
    cause_of,
    explain,
    explained,
    is_outage,
)
from kakite.kafka.client.identity import topic_ids
from kakite.kafka.client.topics import group_offsets
from kakite.kafka.client.transactions import check_fencing
from kakite.kafka.monitoring.health import Health
from kakite.kafka.monitoring.metrics import Metrics
from kakite.kafka.service.assignment import Assignment
from kakite.kafka.service.batch_size import BatchSize
from kakite.kafka.service.bounds import Bounds
from kakite.kafka.service.codec import open_codec
from kakite.kafka.service.connection import Connection, connect
from kakite.kafka.service.creation import create_missing
from kakite.kafka.service.destinations import check_output_suits
from kakite.kafka.service.job import Job
from kakite.kafka.service.settings import RunSettings
from kakite.kafka.service.superseded import find_superseded
from kakite.pipeline.enrichment import Enrichment
from kakite.pipeline.pipeline import Pipeline
from kakite.records.field_check import FieldCheck
from kakite.records.registry.outage import RegistryOutageError

log = logging.getLogger(__name__)

MEASURE_LAG_EVERY_S = 5
RECONNECT_AFTER_S = 1
STALLED_AFTER_S = 30
# More than the requests of one attempt to connect, join and commit can wait for, one after another.
TIMEOUTS_UNTIL_HUNG = 12
REPEATS_UNTIL_PERMANENT = 3


class Worker:
    def __init__(self, settings: RunSettings, pipeline: Pipeline) -> None:
        self.settings, self.pipeline = settings, pipeline
        self.health = Health(TIMEOUTS_UNTIL_HUNG * settings.tuning.longest_timeout_s)
        self.metrics = Metrics(pipeline.model, self.health, settings.output_topic)
        self.stopping = False
        """Set it to have the worker finish its batch and leave the group."""
        self.reached_end = False
        """Whether, with `stop_at_end`, the group has committed all that there was to do."""
        # One id for the life of the process lets each new producer settle the last one's work.
        self._transactional_id = f"{settings.group}.{uuid.uuid4().hex}"
        self._next_measurement = 0.0
        self._has_started = self._start_is_saved = False
        self._refusals = 0
        self._codec = open_codec(settings)
        if settings.remember_writers:
            settings.read_writer_key()  # before any topic is created
        self._field_check = FieldCheck(pipeline.asked)

    def run(self) -> None:
        """Until stopped or, with `stop_at_end`, done. Once started, it outlasts any outage."""
        with explained(self.settings):
            job = self._prepare()
            while job:
                try:
                    with connect(job, self._transactional_id) as clients:
                        self._work(job, clients)
                except KafkaError as error:
                    self._recover(error)
                except RegistryOutageError as outage:
                    # Outside the group, so that workers that know their schemas take over.
                    self._let_go()
                    outage.wait_out(self._keeps_trying)
                if self.stopping:
                    break
        self._field_check.close()
        log.info("stopped")

    def _prepare(self) -> Job | None:
        """None if the worker is stopped while it waits for Kafka."""
        settings = self.settings
        deadline = time.monotonic() + settings.tuning.bootstrap_timeout_ms / 1000
        # With no probes to say that it is waiting, a wrong address is better reported at once.
        patient = settings.metrics_port is not None and not settings.stop_at_end
        while not self.stopping:
            try:
                return self._set_up()
            except KafkaError as error:
                if time.monotonic() >= deadline and not (patient and is_outage(error, settings)):
                    raise
                self._recover(error)
        return None

    def _set_up(self) -> Job:
        settings = self.settings
        with open_admin(settings) as admin:
            check_fencing(admin)
            bounds = Bounds.resolve(admin, settings)
            created = create_missing(admin, settings, bounds.widest_topic)
            ids = topic_ids(admin, settings.topics)
            check_output_suits(admin, settings)
            superseded = find_superseded(admin, settings, self.health.trying)
            if settings.output_topic in created and group_offsets(admin, settings.group):
                log.warning(
                    "the output is new, and lacks what the group had already published; "
                    "reset the group's offsets to publish that again"
                )
        self._has_started, self._start_is_saved = True, not bounds.starts
        batch_size = BatchSize(settings.tuning.transaction_timeout_ms / 1000)
        log.info("started", extra={"group": settings.group, "model": self.pipeline.model.id})
        enrichment = Enrichment(self.pipeline, self._codec)
        return Job(
            settings,
            enrichment,
            self._field_check,
            bounds,
            ids,
            superseded,
            batch_size,
            self.metrics,
        )

    def _recover(self, error: KafkaError) -> None:
        cause = cause_of(error)
        self._refusals += isinstance(cause, PERMANENT_IF_REPEATED)
        if isinstance(cause, PERMANENT) or self._refusals >= REPEATS_UNTIL_PERMANENT:
            raise error
        self.health.trying()
        self._let_go()
        self.metrics.reconnects.inc()
        # Once Kafka has been reached, the advice about addresses would mislead.
        reason = str(error) if self._has_started else explain(error, self.settings)
        log.warning("reconnecting", extra={"error": reason})
        time.sleep(RECONNECT_AFTER_S)

    def _keeps_trying(self) -> bool:
        self.health.trying()
        return not self.stopping

    def _work(self, job: Job, connection: Connection) -> None:
        assignment: Assignment | None = None
        began = time.monotonic()
        while not (self.stopping and self._start_is_saved):
            self.health.trying()
            polled, group = connection.poll(job.batch_size.bytes)
            if assignment and polled is not None and group == assignment.group:
                self._step(assignment, polled, connection.consumer.has_backlog)
            else:
                self._let_go()
                assignment = Assignment(job, connection, group) if group else None
                if assignment:
                    began, self._start_is_saved = time.monotonic(), True
            if assignment and time.monotonic() >= self._next_measurement:
                self._measure_lag(assignment)
            stalled = min(self.health.seconds_without_progress, time.monotonic() - began)
            if stalled > STALLED_AFTER_S:
                raise KafkaTimeoutError(f"no progress in {STALLED_AFTER_S} s")

    def _step(self, assignment: Assignment, polled: Polled, backlog: bool) -> None:
        next_commit = time.monotonic() + (0 if backlog else self.settings.commit_interval_ms / 1000)
        if assignment.process(polled):
            self.health.progress()
            self._refusals = 0
            time.sleep(max(0, next_commit - time.monotonic()))
        if assignment.group_is_done():
            self.stopping = self.reached_end = True

    def _measure_lag(self, assignment: Assignment) -> None:
        # One failure is no reason to leave the group: a leader may be moving.
        with suppress(KafkaError):
            if assignment.measure_lag() == 0:
                self.health.progress()
        self._next_measurement = time.monotonic() + MEASURE_LAG_EVERY_S

    def _let_go(self) -> None:
        self.health.interrupt()
        self.metrics.forget_partitions()
        self._next_measurement = 0.0
