"""Corpus preparation, readers and callbacks for `spacy train`."""
