"""The work of `kakite evaluate`."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from kakite.corpus.corpus import Corpus
from kakite.corpus.reading import read_corpus
from kakite.errors import KakiteError
from kakite.evaluation.comparison import Comparison, compare
from kakite.evaluation.evaluation import FORMAT_VERSION, Evaluation, figures_of, gains
from kakite.evaluation.rehearsal import Rehearsal, in_time_order, rehearse
from kakite.evaluation.report import html_report
from kakite.evaluation.settings import EvaluateSettings
from kakite.evaluation.verdict import judge
from kakite.files.read import FileRow
from kakite.files.write import whole_file
from kakite.mix.rounding import rounded
from kakite.pipeline.options import precision_targets
from kakite.pipeline.pipeline import Pipeline
from kakite.pipeline.settings import PipelineSettings
from kakite.records.field_check import TEXT
from kakite.records.record import Record
from kakite.writers.settings import MemorySettings

_SHARED = {"text_field", "writer_field", "key_field", "context_field", "precision", "prior"}


def evaluate_models(
    settings: EvaluateSettings,
    records: Iterable[FileRow[Record]] | None,
    note: Callable[[str], None],
) -> Evaluation | Comparison:
    """Judge one model or compare two, and write the report if one is asked for.

    `records` stand in for the files. `note` is told what became of the rows that were read.
    """
    remembering = MemorySettings.model_fields.keys() if settings.remember_writers else set()
    shared = settings.model_dump(include=_SHARED | remembering)
    pipelines = [Pipeline(PipelineSettings(model=name, **shared)) for name in settings.model]
    first = pipelines[0]
    if first.model.schema.attributes != pipelines[-1].model.schema.attributes:
        raise KakiteError("--model: two models need the same attributes and classes to be compared")
    fields = {name: paths for name, paths in first.asked.items() if paths and name != TEXT}
    corpus, notes = read_corpus(settings, first.model.attributes, "some", fields, records)
    if settings.remember_writers:
        corpus, on_times = in_time_order(corpus, settings)
        notes += on_times
    note("\n".join(notes))
    if not any(labels.known.any() for labels in corpus.labels):
        raise KakiteError("no row has both a Japanese text and a label of the model's classes")
    if settings.match_prior:
        known = {"prior": _as_prior(corpus)}
        pipelines = [Pipeline(each.settings.model_copy(update=known)) for each in pipelines]

    rehearsals = [rehearse(each, corpus, settings.declared) for each in pipelines]
    evaluations = [
        evaluation_of(pipeline, rehearsal, corpus.names_writers, notes)
        for pipeline, rehearsal in zip(pipelines, rehearsals, strict=True)
    ]
    found = compare(evaluations, rehearsals) if len(evaluations) > 1 else evaluations[0]
    if settings.report:
        with whole_file(settings.report, (*settings.files, *settings.model)) as file:
            file.write(html_report(found).encode())
    return found


def evaluation_of(
    pipeline: Pipeline, rehearsal: Rehearsal, names_writers: bool, notes: list[str]
) -> Evaluation:
    model, attributes = pipeline.model, {}
    targets = precision_targets(model, pipeline.settings.precision)
    for attribute, target in zip(model.attributes, targets, strict=True):
        if own := rehearsal.attributes.get(attribute.name):
            figures = figures_of(attribute, own.outcomes, own.prior, target, names_writers)
            if own.without:
                by_history = gains(own.without, own.outcomes, own.depth, bool(attribute.decades))
                figures = replace(figures, by_history=by_history)
            attributes[attribute.name] = figures
    verdict = judge(attributes, rehearsal)
    return Evaluation(FORMAT_VERSION, model.id, notes, attributes, rehearsal.domain, verdict)


def _as_prior(corpus: Corpus) -> str:
    """The labels' mix, as `--prior` takes it."""
    return ",".join(
        f"{name}={share}"
        for labels in corpus.labels
        if labels.known.any()
        for name, share in zip(labels.classes, rounded(labels.mix), strict=True)
    )
