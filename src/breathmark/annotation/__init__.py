"""Copies of score files with their phrases marked.

`layout` names each copy, `corrections` traces the report's records to their files, `marking` makes a copy's bytes
in a worker and checks them, `folder` decides what may be written, and `run` joins them.
"""
