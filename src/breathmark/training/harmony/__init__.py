"""Training the model of keys and cadences."""
