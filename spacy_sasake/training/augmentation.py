"""Random layouts of a title and an abstract, for data augmentation."""

import random
import re
import textwrap

# Simulates pre-tokenized text: no hyphens, and spaces around punctuation.
_TOKEN = re.compile(r"\w+|[^\w\s-]")


def augment_layout(title: str, abstract: str, rng: random.Random) -> str:
    """Joins `title` and `abstract` with a random separator, letter case and line wrapping."""
    title = title.strip()
    if rng.random() < 0.3:
        title = " ".join(map(lowercase_title_word, title.split(" ")))
        title = title[:1].upper() + title[1:]
    if rng.random() < 0.05:
        abstract = textwrap.fill(abstract, 72, break_on_hyphens=False, break_long_words=False)
    stop = " " if title.endswith((".", "?", "!")) else ". "
    separator = rng.choices([stop, "\n", "\n\n", " ", None], [60, 10, 10, 12, 8])[0]
    text = title + separator + abstract if title and separator else abstract
    text = text or title
    if rng.random() < 0.08:
        text = text.lower()
        if rng.random() < 0.4:
            text = " ".join(_TOKEN.findall(text))
    return text.strip()


def lowercase_title_word(word: str) -> str:
    """Lower-cases a Title Case `word`, and returns an acronym unchanged."""
    return word.lower() if word.istitle() else word
