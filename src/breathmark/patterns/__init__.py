"""How phrases relate: imitation, form, motifs and search, on one alignment and one set of transformations."""
