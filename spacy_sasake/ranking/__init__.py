"""SemanticRank on NumPy arrays."""
