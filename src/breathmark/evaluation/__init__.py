"""Labelled corpora, scores, and the experiments of the papers."""
