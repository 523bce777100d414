"""What a worker tells Prometheus. Counters count only what was committed."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from kafka import TopicPartition
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, Info, ProcessCollector
from prometheus_client.metrics_core import Metric

from kakite.kafka.monitoring.counts import abstentions, checks
from kakite.kafka.monitoring.health import Health
from kakite.kafka.monitoring.validation import Validation
from kakite.mix.tracker import Tracker
from kakite.model.model import Model
from kakite.pipeline.enrichment import Enriched
from kakite.pipeline.remembering import memory_of
from kakite.records.estimates import Status

SECONDS = (0.01, 0.025, 0.05, 0.075, 0.1, 0.15, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 3600)
PLACE = ("topic", "partition")


class _LabelledRegistry(CollectorRegistry):
    """Every series has these labels besides its own."""

    def __init__(self, **labels: str) -> None:
        super().__init__()
        self._labels = labels

    def collect(self) -> Iterable[Metric]:
        for metric in super().collect():
            metric.samples = [x._replace(labels=x.labels | self._labels) for x in metric.samples]
            yield metric

    def get_sample_value(self, name: str, labels: Mapping[str, str] | None = None) -> float | None:
        return super().get_sample_value(name, {**(labels or {}), **self._labels})


class Metrics:
    def __init__(self, model: Model, health: Health, output_topic: str) -> None:
        # Several deployments may share one Prometheus job.
        self.registry = registry = _LabelledRegistry(output_topic=output_topic)
        self._attributes = model.attributes

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(f"kakite_{name}", meaning, labels, registry=registry)

        def gauge(name: str, meaning: str, *labels: str) -> Gauge:
            return Gauge(f"kakite_{name}", meaning, labels, registry=registry)

        def histogram(name: str, meaning: str) -> Histogram:
            return Histogram(f"kakite_{name}", meaning, buckets=SECONDS, registry=registry)

        ProcessCollector(registry=registry)
        Info("kakite_model", "The model in use.", registry=registry).info({"model": model.id})
        gauge("seconds_without_progress", "What /readyz goes by.").set_function(
            lambda: health.seconds_without_progress
        )
        self.reconnects = counter("reconnects", "Fresh starts after an error from Kafka.")
        self._records = counter("records", "Input records, by what they became.", "outcome")
        self._dead_letters = counter("dead_letters", "Dead letters.", "cause")
        self._without_text = counter("records_without_text", "Records with no text field at all.")
        self._abstentions = counter("abstentions", "Labels withheld.", "attribute", "reason")
        self._checked = counter(
            "checked_labels", "Labels beside declared ones.", "attribute", "class", "right"
        )
        self._validations = [Validation() for _ in model.attributes]
        self._precision = gauge("precision", "Of recent labels beside declared ones.", "attribute")
        self._log_loss = gauge("log_loss", "Of `p` on recent declared labels.", "attribute")
        self._latency = histogram("latency_seconds", "Age of a batch's oldest record at commit.")
        self._commit = histogram("commit_seconds", "Time that a transaction took.")
        self._assigned = gauge("assigned_partitions", "Input partitions of this worker.")
        self._lag = gauge("lag_records", "Committed input that is still to be read.", *PLACE)
        self._drift = gauge("drift", "Distance of recent wording from the training text.", *PLACE)
        self._shifted = gauge("domain_shifted", "1 while the domain is shifted.", *PLACE)
        self._prior = gauge("prior", "The mix assumed.", *PLACE, "attribute", "class")
        self._version = gauge("prior_version", "Times that the prior moved.", *PLACE, "attribute")
        self._writers = gauge("remembered_writers", "Writers in a partition's memory.", *PLACE)
        self._count(enriched=0, tombstone=0, dead_letter=0)

    def committed(self, enriched: Enriched, took: float, oldest_age: float) -> None:
        self._without_text.inc(enriched.census.without_text)
        for labels, count in abstentions(enriched.estimates).items():
            self._abstentions.labels(*labels).inc(count)
        for (attribute, label, right), count in checks(
            enriched.estimates, enriched.declared
        ).items():
            self._checked.labels(attribute, label, str(right).lower()).inc(count)
        self._validate(enriched)
        self._commit.observe(took)
        self._latency.observe(max(0, oldest_age))

    def routed(self, outputs: int, tombstones: int, causes: Sequence[str]) -> None:
        """`causes` has an entry for each dead letter."""
        self._count(enriched=outputs - tombstones, tombstone=tombstones, dead_letter=len(causes))
        for cause in causes:
            self._dead_letters.labels(cause).inc()

    def lag_measured(
        self, lags: Mapping[TopicPartition, int], trackers: Mapping[TopicPartition, Tracker]
    ) -> None:
        self._assigned.set(len(trackers))
        for place, tracker in trackers.items():
            belief = tracker.belief
            self._lag.labels(*place).set(lags[place])
            if memory := memory_of(tracker):
                self._writers.labels(*place).set(memory.notes.writers)
            self._drift.labels(*place).set(tracker.drift)
            self._shifted.labels(*place).set(belief.domain == "shifted")
            for attribute, prior in zip(self._attributes, belief.priors, strict=True):
                self._version.labels(*place, attribute.name).set(prior.version)
                for label, share in zip(attribute.classes, prior.mix, strict=True):
                    self._prior.labels(*place, attribute.name, label).set(share)

    def forget_partitions(self) -> None:
        self._assigned.set(0)
        self._writers.clear()
        for gauge in (self._lag, self._drift, self._shifted, self._prior, self._version):
            gauge.clear()

    def _validate(self, enriched: Enriched) -> None:
        estimates = enriched.estimates
        declared = np.where(estimates.status[:, None] == Status.SCORED, enriched.declared, -1)
        for at, validation in enumerate(self._validations):
            validation.update(estimates.decisions[at], declared[:, at])
            figures = (self._precision, validation.precision), (self._log_loss, validation.log_loss)
            for gauge, figure in figures:
                if figure is not None:
                    gauge.labels(self._attributes[at].name).set(figure)

    def _count(self, **outcomes: int) -> None:
        for outcome, count in outcomes.items():
            self._records.labels(outcome).inc(count)
