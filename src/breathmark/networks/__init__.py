"""What the learned models share: their files, and their layers in NumPy."""
