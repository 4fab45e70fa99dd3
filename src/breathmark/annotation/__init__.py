"""Copies of score files with their phrases marked.

`layout` finds the inputs and names their copies, and `recipe` says what each is made from. In a worker, `marking`
decides on the phrases and `labelling` on any text, `writing` hands both to the format, and `copy` checks the result.
`folder` decides what may be replaced, and `run` joins them.
"""
