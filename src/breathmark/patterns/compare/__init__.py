"""The likeness of two passages: one alignment, and one set of transformations."""
