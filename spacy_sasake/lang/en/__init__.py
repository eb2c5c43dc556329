"""English word lists and term rules."""
