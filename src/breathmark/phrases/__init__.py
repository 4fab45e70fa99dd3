"""From the scores of any model to nested phrases.

`route` says what the model is shown, and `places` gathers its answer for a whole batch. `promises` constrains those
places, and `decoding` chooses among them: for the phrases, for their `levels`, and for a `length` that the user wants.
"""
