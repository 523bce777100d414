"""Entries in a registry's format or in an envelope, as entries of plain JSON rows."""

from collections.abc import Iterator

from kakite.audiences.read.entry import Entry
from kakite.audiences.settings import TallySettings
from kakite.kafka.values import framing_for
from kakite.records.categories import category_at
from kakite.records.codecs import debezium
from kakite.records.codecs.reading import as_json, read_records
from kakite.records.record import Record, Rejected
from kakite.records.registry.outage import RegistryOutageError

NO_IDENTITY = Rejected(
    "no_identity", "the event has no key, and does not show which row it changes: name --id-field"
)


def unwrapped(
    batches: Iterator[list[Entry]], settings: TallySettings, patient: bool
) -> Iterator[list[Entry]]:
    """If `patient`, an outage of the registry is waited out."""
    framing = framing_for(settings.format, settings)
    for entries in batches:
        values = [as_json(x.value) if isinstance(x.value, dict) else x.value for x in entries]
        while True:
            try:
                records = read_records(framing, values)
                break
            except RegistryOutageError as outage:
                if not patient:
                    raise
                outage.wait_out()
        rows = [
            row
            for entry, record in zip(entries, records, strict=True)
            for row in (
                _changes(entry, record, settings)
                if settings.envelope == "debezium" and not isinstance(record, Rejected)
                else [entry._replace(value=as_json(record))]
            )
        ]
        if rows or not entries:  # an empty batch means the end
            yield rows


def _changes(entry: Entry, event: Record | None, settings: TallySettings) -> Iterator[Entry]:
    """Without ids, a key is taken for the row's primary key: its last event alone stands."""
    if event is None:  # a tombstone only follows a deletion
        return
    if isinstance(change := debezium.read_change(event), Rejected):
        yield entry._replace(value=change, compacted=False)
        return
    operation, before, after = change
    path = settings.id_field
    entry = entry._replace(compacted=not path)
    old, new = (category_at(row, path) if row and path else None for row in (before, after))
    if operation == debezium.TRUNCATE:
        yield entry._replace(value=None, clears=True)
    elif operation in (debezium.UPDATE, debezium.DELETE) and not (entry.key or old or new):
        yield entry._replace(value=NO_IDENTITY)
    elif operation == debezium.DELETE:
        yield entry._replace(value=None, key=old.encode() if old else entry.key)
    # A row whose text is withheld has no estimates, so the version before it stands.
    elif after is not None and not debezium.withholds(after, settings.text_field):
        if old and old != new:
            yield entry._replace(value=None, key=old.encode())
        yield entry._replace(value=as_json(after))
