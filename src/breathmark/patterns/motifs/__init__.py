"""The motifs of a piece, fugue subjects among them, and like phrases across a collection."""

from breathmark.patterns.motifs.finding import MOST_NOTES, MOTIFS, find_motifs
from breathmark.patterns.motifs.occurrences import PieceMotifs

__all__ = ["MOST_NOTES", "MOTIFS", "PieceMotifs", "find_motifs"]
