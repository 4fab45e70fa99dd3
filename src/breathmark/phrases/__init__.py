"""From the scores of any model to nested phrases.

`route` says what the model is shown, and `places` gathers its answer for a whole batch. `decoding` decides the phrases,
`levels` the coarser and finer ones, and `length` those that the user asks for. `segmenter` runs them in that order.
"""
