"""The spaCy components, their model files and their scorers."""
