"""Fitting neural models. This is the only package that imports PyTorch."""
