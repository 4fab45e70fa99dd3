"""Copies of score files with their phrases marked.

`layout` finds the inputs and names their copies, and `recipe` says what each is made from. In a worker, `marking`
decides on the phrases, `labelling` on any text, and `writing` hands both to the format. `folder` decides what may be
replaced, and `run` joins them.
"""
