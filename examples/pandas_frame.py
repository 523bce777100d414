"""Estimates as columns of a pandas frame: `python examples/pandas_frame.py reviews.csv`."""

import sys

import pandas as pd

from kakite import Enricher

frame = pd.read_csv(sys.argv[1], dtype={"text": "string"})
estimates = [record["kakite"] for record in Enricher().enrich_many(frame["text"])]
wanted = ["gender.label", "gender.abstain_reason", "gender.p.female", "age.range.min"]
frame[wanted] = pd.json_normalize(estimates).reindex(columns=wanted).set_axis(frame.index)
print(frame)
