"""Measurements on real text, each a command: `python -m benchmarks.NAME --corpora DIR`."""
