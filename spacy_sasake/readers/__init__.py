"""Parses input files into papers."""
