"""From a melody or a whole score to its drawing.

`staves` → `notation` → `mei` → `engraver` (Verovio) → `cutting` → a `Strip`, which `roll` makes if any step fails.
A strip is one endless system that can be cut between any two onsets. A figure and the page's script cut it into
lines, so that the page can redraw a correction, or fit a phone, without Verovio.
"""
