"""The work of `kakite adapt`."""

from collections.abc import Callable, Iterable

from kakite.adaptation.adapt import Adapted, adapt
from kakite.adaptation.settings import AdaptSettings
from kakite.adaptation.topic import read_newest
from kakite.corpus.reading import read_corpus
from kakite.files.read import FileRow
from kakite.files.write import whole_file
from kakite.model import bundle
from kakite.pipeline.facts import read_context
from kakite.records.field_check import CONTEXT
from kakite.records.record import Record


def adapt_bundle(
    settings: AdaptSettings, records: Iterable[FileRow[Record]] | None, note: Callable[[str], None]
) -> Adapted:
    """Write the adapted bundle.

    `records` stand in for the files. `note` is told what became of the rows that were read.
    """
    model = bundle.load(settings.model)
    with whole_file(settings.output, (*settings.files, *settings.source, settings.model)) as file:
        corpus, notes = read_corpus(
            settings,
            model.attributes,
            labelled="none",
            kept_fields={CONTEXT: settings.context_paths},
            records=read_newest(settings) if settings.topic else records,
        )
        note("\n".join(notes))
        source = None
        if settings.source:
            format = None if settings.topic else settings.format
            files = settings.model_copy(update={"files": settings.source, "format": format})
            source, notes = read_corpus(files, model.attributes)
            note("\n".join(f"source: {each}" for each in notes))
        context = read_context(corpus.records, settings.context_paths)
        adapted = adapt(model, corpus, settings.output.stem, source, settings.method, context)
        file.write(bundle.dump(adapted.model))
    return adapted
