"""Writes results: output formats, destinations, rendering and keyword write-back."""
