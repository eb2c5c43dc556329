"""A batch's words as flat arrays, with their sentences, letter case and titles."""
