"""Named descriptions of notes, which models and researchers use."""
