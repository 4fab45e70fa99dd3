"""Training the three models that read MIDI: the part, the tune and the metre."""
