"""Encodes words as vectors, for the analyser and the tagger."""
