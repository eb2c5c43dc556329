"""Splits text into tokens for mention counting and queries."""

import re

from ..lang.en.inflection import singularize_word
from .spelling import normalize_spelling

# Hyphens, slashes and apostrophes only separate words. Other punctuation is a token, so that no
# phrase matches across it. A word keeps the signs of C++, C# and CD4+.
TOKEN_PATTERN = re.compile(r"\w+(?:[+#]+(?!\w))?|[^\w\s/'’‐‑–-]")


def normalize_token(token: str) -> str:
    """Returns the lower-cased singular of `token`, in American spelling and without accents."""
    return normalize_spelling(singularize_word(token))
