"""Training the model of the gaps between words."""
