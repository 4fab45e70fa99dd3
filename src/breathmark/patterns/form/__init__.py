"""The form of a melody: letters at every level, the imitations behind them, and the textbook's names."""

from breathmark.patterns.form.analysis import Phrased, find_forms
from breathmark.patterns.form.relations import Relation
from breathmark.patterns.form.result import Form

__all__ = ["Form", "Phrased", "Relation", "find_forms"]
