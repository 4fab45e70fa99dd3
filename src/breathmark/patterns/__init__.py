"""How phrases relate. `compare` measures the likeness of two passages; `form`, `motifs` and `search` use it."""
