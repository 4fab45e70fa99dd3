"""Learning which melodies are versions of one tune."""
