"""Language identification, and each language's word lists and rules."""
