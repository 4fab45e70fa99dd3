"""The experiments of van Kranenburg (2020) and Henel et al. (2023), run again."""
