"""Fitting the weights by which form is judged."""
