"""Figures, and the page on which a score is seen, heard and corrected.

`sheet` gathers what is known of a melody, and `engraving` draws it. `packing` and `backing` turn a melody and its
piece into packets, which `page` writes into one file and `breathmark.app` serves.
"""
