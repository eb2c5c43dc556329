"""Copies an input file with the extracted phrases added to its keywords.

Each format is patched in place: a parser's own writer would reflow the rest of the file.
"""
