"""Labelled corpora, scoring and folds."""
