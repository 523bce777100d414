"""Sample reviews of invented hotels. No guest wrote them: they show the format, not accuracy."""

import json
import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

PATH = Path(__file__).with_suffix(".jsonl")
REVIEWS: list[dict[str, Any]] = [json.loads(line) for line in PATH.read_bytes().splitlines()]

_CLAUSES = [clause for review in REVIEWS for clause in re.findall(".+?[、。！♪]", review["text"])]


def stream_of(count: int, seed: int = 0) -> Iterator[dict[str, Any]]:
    """Any number of different reviews, made by shuffling the samples' clauses."""
    chance = random.Random(seed)
    for number in range(count):
        text = "".join(chance.sample(_CLAUSES, chance.randint(2, 5)))
        yield chance.choice(REVIEWS) | {"id": f"s-{number}", "text": text}
