"""Candidate phrases, their normal forms and their selection, shared by both extractors."""
