"""Texts in, a sparse matrix out."""
