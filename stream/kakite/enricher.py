"""The library: the pipeline, for texts, dicts and frames."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any

from kakite.errors import KakiteError
from kakite.files.header import Wanted
from kakite.library.arguments import is_frame, is_series
from kakite.library.explain import ExplainResult
from kakite.pipeline.explain import explain_next
from kakite.pipeline.pipeline import Inputs, Pipeline
from kakite.pipeline.remembering import RememberingTracker, memory_of
from kakite.pipeline.settings import PipelineSettings
from kakite.records import flat
from kakite.records.field_check import FieldCheck
from kakite.records.fields import text_as_record
from kakite.records.python_values import plain_value
from kakite.records.record import KEY, Record, Rejected, describe
from kakite.records.schema import annotations
from kakite.writers import saved
from kakite.writers.ids import id_of
from kakite.writers.settings import checked_key

if TYPE_CHECKING:
    import pandas as pd

# Scoring takes far more memory than its result, so a long list goes through in pieces.
_BATCH = 1000


class Enricher:
    """A model that follows one stream, as `kakite enrich` follows one file.

    The arguments are the settings of the same names. `state` is what `save` returned, to go on
    exactly where another enricher stopped. Threads may share an enricher, and then take turns.
    A pickle or a copy holds the settings and the state, and loads the model anew. One that
    remembers writers cannot be pickled, and needs a `writer_key` to be saved.

    >>> enricher = Enricher(prior="fixed")
    >>> enricher.enrich("Lovely hotel.")["kakite"]["gender"]["abstain_reason"]
    'not_japanese'
    """

    def __init__(
        self,
        model: str | Path = "reviews",
        *,
        text_field: str | Sequence[str] = "text",
        prior: str = "auto",
        precision: str | Sequence[str] = (),
        label_field: str | Sequence[str] = (),
        context_field: str | Sequence[str] = (),
        key_field: str | None = None,
        writer_field: str | None = None,
        label_map: str | Sequence[str] = (),
        time_field: str | None = None,
        time_format: str | None = None,
        timezone: str = "Asia/Tokyo",
        remember_writers: float | None = None,
        id_field: str | None = None,
        writer_key: str | bytes | None = None,
        state: bytes | None = None,
    ) -> None:
        settings = {
            "text_field": text_field,
            "precision": precision,
            "label_field": label_field,
            "context_field": context_field,
            "key_field": key_field,
            "writer_field": writer_field,
            "label_map": label_map,
            "time_field": time_field,
            "time_format": time_format,
            "timezone": timezone,
            "remember_writers": remember_writers,
            "id_field": id_field,
        }
        self._pipeline = Pipeline(
            PipelineSettings.check({"model": model, "prior": prior, **settings})
        )
        self._key = b"" if writer_key is None else checked_key(writer_key, "writer_key")
        prior_state = None if state is None else saved.prior_in(state)
        self._tracker = self._pipeline.tracker("library", prior_state, self._key)
        if state is not None and isinstance(self._tracker, RememberingTracker):
            self._tracker.restore_memory(state, writer_field or "")
        self._check = FieldCheck(self._pipeline.asked, spell=str)
        self._lock = Lock()

    def enrich(self, record: str | Mapping[str, Any] | None) -> Record:
        """A copy of the record with a `kakite` key. A text, None or NaN becomes {"text": …}."""
        return self.enrich_many([record])[0]

    def enrich_many(self, records: Iterable[str | Mapping[str, Any] | None]) -> list[Record]:
        """The same as `enrich` on each in turn, and far faster.

        A bad record raises `KakiteError` before any of the batch has moved the prior.
        """
        if isinstance(records, str | Mapping):
            raise KakiteError("enrich_many takes several records; pass a single one to enrich")
        if hasattr(records, "columns"):  # iterating a frame gives the names of its columns
            raise KakiteError("enrich_many takes a column; pass a pandas frame to enrich_frame")
        given = list(records)
        batches = self._read(map(self._as_record, given))
        with self._lock:
            notes = list(chain.from_iterable(self._annotate(batches)))
        return [
            {**record, KEY: each} if isinstance(record, Mapping) else {"text": record, KEY: each}
            for record, each in zip(given, notes, strict=True)
        ]

    def enrich_frame(self, frame: "pd.DataFrame | pd.Series[Any]") -> "pd.DataFrame":
        """A copy of a pandas frame, with the columns that `kakite enrich` adds to a CSV file.

        A Series is the column of texts. The rows are one stream, from the first to the last.
        """
        pipeline, source = self._pipeline, frame
        if is_series(frame):
            source = frame.to_frame(pipeline.settings.text_field[0])
            frame = frame.to_frame("text" if frame.name is None else frame.name)
        if not (is_frame(frame) and is_frame(source)):
            raise KakiteError("enrich_frame takes a pandas frame; pass others to enrich_many")
        from kakite.files import frames

        wanted = Wanted(pipeline.settings.text_field, optional=pipeline.other_fields)
        batches = self._read(frames.records(source, wanted, only_wanted=True))
        with self._lock:
            return frames.with_estimates(
                frame, self._annotate(batches), flat.columns(pipeline.model.schema)
            )

    def explain(self, record: str | Mapping[str, Any] | None) -> ExplainResult:
        """What each word and each context field would add, if this record came next.

        Nothing is learnt from it.
        """
        [inputs] = self._read([self._as_record(record)])
        with self._lock:
            explanation = explain_next(self._pipeline, self._tracker, inputs)
        return ExplainResult.of(explanation, self._pipeline.model.id)

    def forget(self, writer: str | int) -> int:
        """Forget the writer with this id, and say how many of their texts were remembered."""
        with self._lock:
            memory = memory_of(self._tracker)
            return memory.forget(memory.hasher(id_of(plain_value(writer)))[0]) if memory else 0

    def save(self) -> bytes:
        """All that this enricher has learned of its stream: under 64 KB, and any writers."""
        memory, field = memory_of(self._tracker), self._pipeline.settings.writer_field or ""
        if memory and not self._key:
            raise KakiteError("remembered writers are saved only under a secret: give writer_key")
        with self._lock:
            prior = self._tracker.save()
            return saved.pack(prior, memory, field) if memory else prior

    def __reduce__(self) -> tuple[Callable[[], "Enricher"], tuple[()]]:
        if memory_of(self._tracker):
            raise KakiteError("a pickle would hold writers beside their key; use save() and state")
        settings = self._pipeline.settings.model_dump(exclude_unset=True)
        return partial(type(self), **settings, state=self.save()), ()

    def _as_record(self, given: object) -> Record | Rejected:
        value = plain_value(given)
        if isinstance(given, str) or value is None:
            return text_as_record(value, self._pipeline.settings.text_field)
        if isinstance(value, dict):
            return value
        return Rejected("not_an_object", f"it is {describe(given)}, not a text or a dict")

    def _read(self, records: Iterable[Record | Rejected]) -> list[Inputs]:
        """All are read before any is scored, so that a bad one changes nothing."""
        batches, rest = list[Inputs](), iter(records)
        while rows := list(islice(rest, _BATCH)):
            inputs = self._pipeline.read(rows)
            for row, why in inputs.skipped.items():
                if why:
                    raise KakiteError(f"record {len(batches) * _BATCH + row}: {why.message}")
            batches.append(inputs)
        return batches

    def _annotate(self, batches: list[Inputs]) -> Iterator[list[Record]]:
        """The value of `kakite` for each record. The caller holds the lock."""
        for inputs in batches:
            self._check.add(inputs.census)
            scored = self._pipeline.score(inputs)
            partitions = [(self._tracker, len(inputs.texts))]
            yield annotations(self._pipeline.estimate(scored, partitions))
        self._check.warn()  # this call may be the last
