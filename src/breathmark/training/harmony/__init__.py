"""Training the model of keys and cadences: ``python -m breathmark.training.harmony --help``."""
