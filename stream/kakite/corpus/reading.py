"""Users' files as a corpus, with an account of what was left out."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, compress
from typing import Literal

import numpy as np
from tqdm import tqdm

from kakite.arrays import Ints, Mask
from kakite.corpus.classes import Users, find_classes
from kakite.corpus.corpus import HOME, Corpus, Labels, number
from kakite.corpus.settings import CorpusSettings
from kakite.corpus.unused import unused_labels
from kakite.corpus.writer_ids import OtherFields
from kakite.errors import KakiteError
from kakite.files.header import Wanted
from kakite.files.lines import STDIN
from kakite.files.read import FileRow, has_table, read_objects
from kakite.model.attribute import Attribute
from kakite.progress import hidden
from kakite.records.categories import category_at, identifier_at
from kakite.records.declared import Labeller, check_attributes
from kakite.records.field_check import LABEL, TEXT, TIME, WRITER, Asked, FieldCheck
from kakite.records.fields import ambiguity, text_of
from kakite.records.labels import decades_of, read_labels
from kakite.records.names import walk
from kakite.records.record import Record, Rejected
from kakite.records.schema import LEGAL_NAME, RESERVED_NAMES
from kakite.text.language import is_japanese

_USUAL_ATTRIBUTES = ("gender", "age")
_EXAMPLES = 3
_BATCH = 1000
# Two people can give the same short answer, but not one of this many characters.
_NEVER_ALIKE_FROM = 20


@dataclass
class _Rows:
    """The fields of the readable rows, a list each. A blank label or writer is the empty string."""

    check: FieldCheck
    others: OtherFields | None
    texts: list[str] = field(default_factory=list)
    sources: list[int] = field(default_factory=list)
    values: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    copies: int = 0
    unreadable: int = 0
    first_problem: str = ""


def read_corpus(
    settings: CorpusSettings,
    attributes: Sequence[Attribute] | None = None,
    labelled: Literal["all", "some", "none"] = "all",
    kept_fields: Asked | None = None,
    records: Iterable[FileRow[Record]] | None = None,
    other_sources: Sequence[str] = (),
) -> tuple[Corpus, list[str]]:
    """The rows with a Japanese text, and lines that say what became of the rest.

    `labelled` is how many of them must have a label. The corpus's own records have `kept_fields`.
    Given a model's `attributes`, the corpus has those and their classes, labelled or not.
    The files of `settings` are its home, and each file of `other_sources` is one more source.
    `records` are read in place of any files.
    """
    known = {each.name: each.classes for each in attributes or ()}
    named = _label_paths(settings, known)
    paths = named or {name: name for name in known or _USUAL_ATTRIBUTES}
    kept_fields = kept_fields or {}
    rows = _read(settings, records, other_sources, list(paths.values()), bool(named), kept_fields)
    paths = {name: path for name, path in paths.items() if path not in rows.check.unseen}
    unlabelled = rows.check.missing([LABEL])
    if not paths and labelled != "none":
        raise KakiteError(rows.check.explain(unlabelled))

    everything = Corpus(rows.texts, np.arange(len(rows.texts)), ())
    japanese = _japanese(everything.normalised)
    kept = np.flatnonzero(japanese).tolist()
    ids = rows.values[settings.writer_field] if settings.writer_field else [""] * len(rows.texts)
    # Copies of a text with no writer are one writer's, or they would be judged on themselves.
    writers = number(ids[row] or (everything.normalised[row],) for row in kept)
    sources = np.array(rows.sources)[kept]
    at_home = sources == HOME

    times = rows.values[settings.time_field] if settings.time_field else [None] * len(rows.texts)
    labels = list[Labels]()
    remarks = [rows.check.explain([each]) for each in unlabelled if rows.check.suggestion(*each)]
    for name in known or paths:
        given = [rows.values[paths[name]][row] if name in paths else "" for row in kept]
        is_age = bool(decades_of(known[name])) if known else name == "age"
        labeller = Labeller(settings, name, is_age)
        given = [labeller.label(label, times[row]) for label, row in zip(given, kept, strict=True)]
        users = _users(list(compress(given, at_home)), writers[at_home])
        mapped = set(labeller.mapping.values())
        classes = known.get(name) or find_classes(name, users, mapped)
        labels.append(Labels(name, classes, read_labels(given, classes)))
        if name in paths:
            remarks += unused_labels(labels[-1], given, users, None if known else mapped)

    named_at_home = any(ids[: rows.sources.count(HOME)])
    texts, fields = [rows.texts[row] for row in kept], list(chain(*kept_fields.values()))
    others = [{path: rows.values[path][row] for path in fields} for row in kept]
    corpus = Corpus(texts, writers, tuple(labels), named_at_home, sources, others)
    if rows.others and (ids_found := rows.others.writer_ids(corpus, np.flatnonzero(japanese))):
        raise KakiteError(_explain_writer_ids(ids_found))
    used = np.any([each.known for each in labels], axis=0) | (labelled != "all")
    empty = everything.lengths == 0
    left_out = {
        f"unreadable (the first is {rows.first_problem})": rows.unreadable,
        "copies of an earlier row": rows.copies,
        "with no text": empty.sum(),
        "not in Japanese": (~japanese & ~empty).sum(),
        "with no usable label": (~used).sum(),
    }
    notes = [
        f"read {len(rows.texts) + rows.unreadable + rows.copies:,} rows, and kept {used.sum():,}"
    ]
    notes += [f"left out {count:,} {reason}" for reason, count in left_out.items() if count]
    for source, file in enumerate(other_sources, HOME + 1):
        if not (count := (sources[used] == source).sum()):
            raise KakiteError(
                f"--other-source: no row of {file} has a Japanese text and a usable label; "
                "every source needs the same names for its fields"
            )
        notes.append(f"{count:,} of the rows kept are from {file}")
    if settings.writer_field and (anonymous := sum(not ids[row] for row in kept)):
        remarks.append(f"{anonymous:,} texts name no writer, and are taken to be independent")
    return corpus.take(used), notes + remarks


def _explain_writer_ids(paths: list[str]) -> str:
    likeliest, *others = (repr(path)[1:-1] for path in paths[:_EXAMPLES])
    return (
        f"the field {likeliest} looks like a writer id: texts that share its value share their "
        "labels. Counting them as different people would make the figures look better or surer "
        f"than they are. Add --writer-field {likeliest}"
        + "".join(f" (or {other})" for other in others)
        + ", or --skip-writer-check if it is no writer id"
    )


def _label_paths(settings: CorpusSettings, known: Mapping[str, object]) -> dict[str, str]:
    paths = settings.label_paths
    if known:
        check_attributes(paths, known)
    for name in paths:
        if not LEGAL_NAME.fullmatch(name) or name in RESERVED_NAMES:
            raise KakiteError(
                f"--label-field: {name} cannot name an attribute; before the = use ASCII letters, "
                f"digits and _, and none of {', '.join(RESERVED_NAMES)}"
            )
    return paths


def _read(
    settings: CorpusSettings,
    records: Iterable[FileRow[Record]] | None,
    other_sources: Sequence[str],
    label_paths: list[str],
    required: bool,
    kept_fields: Asked,
) -> _Rows:
    writer = [settings.writer_field] if settings.writer_field else []
    time = [settings.time_field] if settings.time_field else []
    fields = list(chain(*kept_fields.values()))
    needed = [*writer, *time, *fields, *(label_paths if required else ())]
    paths = {*writer, *label_paths}
    asked = {TEXT: settings.text_field, WRITER: writer, TIME: time, LABEL: label_paths}
    tabular = has_table([*(settings.files or [STDIN]), *other_sources], settings)
    check = FieldCheck({**asked, **kept_fields}, tabular=tabular)
    seeks_writers = not (writer or settings.skip_writer_check)
    rows = _Rows(check, OtherFields(check.unseen) if seeks_writers else None)
    wanted = Wanted(settings.text_field, needed, label_paths)
    numbered = (
        (source, row)
        for source, files in enumerate([settings.files, *zip(other_sources)], HOME)
        for row in records or read_objects(settings.model_copy(update={"files": files}), wanted)
    )
    seen = set[int]()
    for source, row in tqdm(numbered, desc="reading", unit=" rows", leave=False, disable=hidden()):
        text = (
            row.value
            if isinstance(row.value, Rejected)
            else ambiguity(row.value, paths) or text_of(row.value, settings.text_field)
        )
        if isinstance(text, Rejected):
            rows.unreadable += 1
            rows.first_problem = rows.first_problem or f"{row.place}: {text.message}"
        elif isinstance(record := row.value, dict):
            cells = (value for _, value in walk(record) if isinstance(value, str | int | float))
            fingerprint = hash((text, *cells))
            if fingerprint in seen and (writer or len(text) >= _NEVER_ALIKE_FROM):
                rows.copies += 1
                continue
            seen.add(fingerprint)
            for path in paths.union(time):
                rows.values[path].append(identifier_at(record, path) or "")
            for path in set(fields).difference(paths, time):
                rows.values[path].append(category_at(record, path) or "")
            if check.unseen:
                check.inspect([record])
            if rows.others and any(rows.values[path][-1] for path in paths):
                rows.others.add(len(rows.texts), record)
            rows.texts.append(text)
            rows.sources.append(source)
    if not rows.texts:
        raise KakiteError(f"no row could be read: {rows.first_problem or 'the input is empty'}")
    if missing := check.missing([TEXT, WRITER, TIME, *kept_fields, *([LABEL] if required else ())]):
        raise KakiteError(check.explain(missing))
    return rows


def _japanese(texts: Sequence[str]) -> Mask:
    batches = range(0, len(texts), _BATCH)
    return np.concatenate([is_japanese(texts[start : start + _BATCH]) for start in batches])


def _users(given: list[str], writers: Ints) -> Users:
    users = defaultdict[str, set[int]](set)
    for label, writer in zip(given, writers.tolist(), strict=True):
        if label:
            users[label].add(writer)
    return users
