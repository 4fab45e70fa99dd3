"""The form of a melody: letters at every level, the imitations behind them, and the textbook's names."""

from breathmark.patterns.form.analysis import Form, Relation, analyse_forms

__all__ = ["Form", "Relation", "analyse_forms"]
