"""Both papers' experiments, repeated on the public corpora."""
