"""Making the shipped models from the corpora: `steps` says what is made from what, and `schedule` runs that."""
