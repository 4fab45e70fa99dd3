"""From a melody or a whole score to its drawing.

`staves` → `notation`, and from there to a `Strip`: a melody by `line`, and a score by `mei` → `engraver` (Verovio)
→ `cutting`. A melody that has no notation gets a `roll`.
A strip is one endless system that can be cut between any two onsets. A figure and the page's script cut it into
lines, so that the page can redraw a correction, or fit a phone, without Verovio.
"""
