"""Log lines as sentences, for a person at a terminal or in a notebook."""

import re
from collections.abc import Mapping
from contextlib import suppress

# Programs match these messages, so they are short. Any other is a sentence already.
SENTENCES = {
    "started": "Started in the group {group}, with the model {model}",
    "assigned": "Reading from these offsets: {offsets}",
    "created topic": "Created the topic {topic} (partitions: {partitions})",
    "the cluster refused settings": "The cluster refused these settings for {topic}: {refused}",
    "state is seldom compacted": "The state topic {topic} is seldom compacted, so {advice}",
    "the output drops records sooner than its input": (
        "The output drops records sooner than its input {input}: {advice}"
    ),
    "serving metrics": "Serving metrics on {host}, port {port}",
    "reconnecting": "Reconnecting to Kafka: {error}",
    "waiting for the schema registry": "Waiting for the schema registry: {error}",
    "cannot renew the login": "Cannot renew the login: {error}",
    "schema registered": "Registered the schema {id} under {subject}",
    "holding records back": "Holding records back: {reason}",
    "dead letters": "Some records went to the dead-letter topic ({causes})",
    "bad record": "{problem}",
    "prior starts afresh": "The prior starts afresh, because {reason}",
    "saved prior set aside": "The saved prior is set aside: {reason}",
    "prior rebalanced": "After {records} texts, the prior of {attribute} is {new}",
    "domain changed": "After {records} texts, the domain is {domain}, so {advice}",
    "the input has ended": "The input has ended, after {records} records",
}
_COUNTS = {"records", "count"}
_MIXES = {"old", "new"}
_TERMS = {("domain", "shifted"): "shifted (they read unlike the model's training texts)"}


def sentence(message: str, details: Mapping[str, object]) -> str:
    """A stream's name leads, as a file's does in an error.

    >>> sentence("prior starts afresh", {"stream": "reviews[0]", "reason": "none was saved"})
    'reviews[0]: The prior starts afresh, because none was saved.'
    >>> sentence("tombstones left out", {"count": 1200})
    'Tombstones left out (count: 1,200).'
    """
    spelled = {name: _spelled(name, value) for name, value in details.items()}
    stream = spelled.pop("stream", "")
    # A message may have told some of its details already.
    untold = "; ".join(f"{name}: {each}" for name, each in spelled.items() if each not in message)
    text = _capitalised(message) + f" ({untold})" * bool(untold)
    with suppress(KeyError):
        text = SENTENCES[message].format_map(spelled)
    return f"{stream}: " * bool(stream) + text + "." * (not text.endswith((".", "?")))


def _capitalised(message: str) -> str:
    """Unless it starts with the name of a file, a flag or the like."""
    return re.sub(r"^(?!kakite)[a-z](?=[a-z]*( |$))", lambda first: first[0].upper(), message)


def _spelled(name: str, value: object) -> str:
    if isinstance(value, Mapping):
        form = "{} {:.0%}" if name in _MIXES else "{}: {}"
        return ", ".join(form.format(*pair) for pair in value.items()) or "none"
    if isinstance(value, list | tuple):
        return ", ".join(map(str, value))
    return f"{value:,}" if name in _COUNTS else _TERMS.get((name, str(value)), str(value))
