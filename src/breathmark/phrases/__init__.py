"""From the scores of any model to phrases."""
