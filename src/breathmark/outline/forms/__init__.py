"""A module for each family of forms. Each proposes the best plans of its kind, which then compete."""
