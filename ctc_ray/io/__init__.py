"""Corpora, clusterings and results, in and out."""
