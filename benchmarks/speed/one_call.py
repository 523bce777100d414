"""`python -m benchmarks.speed.one_call MODEL FILE` prints the CPU milliseconds of a library call.

It is a program of its own so that it can be run on another version of kakite.
"""

import logging
import sys
import time
from pathlib import Path

import orjson

from kakite import Enricher

SHORT = 30
WARM_UP, CALLS = 500, 1500


def main(model: str, path: str) -> None:
    logging.disable()
    texts = [orjson.loads(line)["text"] for line in Path(path).read_bytes().splitlines()]
    short = [text for text in texts if len(text) <= SHORT]
    enricher, timed = Enricher(model), short[WARM_UP : WARM_UP + CALLS]
    enricher.enrich_many(short[:WARM_UP])
    began = time.process_time()
    for text in timed:
        enricher.enrich(text)
    print((time.process_time() - began) / len(timed) * 1000)


if __name__ == "__main__":
    main(*sys.argv[1:])
