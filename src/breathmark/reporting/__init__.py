"""Engraving, figures and the report page.

melody → `notation` → `mei` → `engraver` (Verovio) → `staff` → a `Strip`, which `roll` makes if any step fails.
A strip is one endless line that can be cut between any two notes. `figure` and the page's script cut it into
lines, so that the page can redraw a correction, or fit a phone, without Verovio.
"""
