"""Stores and reads a Doc's annotations. Importing this package registers the `._` attributes."""

from ..spacy_patches import patch_span_groups
from . import extensions, keyphrases

extensions.register_extensions()
patch_span_groups(keyphrases.refresh_spans)
