"""Splits words into the pieces of a vocabulary, and hashes their spelling."""

import unicodedata
import zlib
from array import array
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
from spacy.lang.lex_attrs import word_shape

from ..runtime.inputs import N_SPELLING_ROWS, WordTypeInputs
from ..text.batch_words import CACHE_SIZE

UNKNOWN_PIECE = "[UNK]"
_MAX_CHARACTERS = 40
_HASH_COUNT = 3
_ASCII_PUNCTUATION = str.maketrans("‘’“”‐‑", "''\"\"--")


class PieceVocabulary:
    """WordPiece entries: `##` marks a continuation, and the first stands for anything unknown.

    With `whole_words`, a word that is not an entry is unknown, as in the SaSAKE paper.
    """

    def __init__(self, pieces: Sequence[str], whole_words: bool) -> None:
        self._ids = {piece: index for index, piece in enumerate(pieces)}
        self._whole_words = whole_words
        self._cache: dict[str, bytes] = {}

    def encode_types(self, types: Sequence[str]) -> WordTypeInputs:
        if len(self._cache) > CACHE_SIZE:
            self._cache = {}
        get_cached = self._cache.get
        records = [get_cached(text) or self._encode_type(text) for text in types]
        values = np.frombuffer(b"".join(records), np.int32).astype(np.int64)
        sizes = np.fromiter(map(len, records), np.int64, len(records)) // 4
        hashes = (sizes.cumsum() - sizes)[:, None] + np.arange(_HASH_COUNT)
        piece_counts = sizes - _HASH_COUNT
        type_ids = np.arange(len(sizes)).repeat(piece_counts)
        pieces = values[np.arange(len(type_ids)) + _HASH_COUNT * (type_ids + 1)]
        return WordTypeInputs(pieces, type_ids, piece_counts, values[hashes])

    def _encode_type(self, text: str) -> bytes:
        """Returns the hashes and piece ids of `text` as int32 bytes, which join quickly."""
        normalized, hashes = _normalize_and_hash_word(text)
        piece = self._ids.get(normalized, 0)
        pieces = [piece] if piece or self._whole_words else self.split_word(normalized)
        self._cache[text] = record = hashes + array("i", pieces).tobytes()
        return record

    def split_word(self, word: str) -> list[int]:
        pieces, start = [], 0
        while start < len(word):
            prefix = "##" if start and word[start - 1].isalnum() else ""
            for end in range(len(word), start, -1):
                if (piece := self._ids.get(prefix + word[start:end])) is not None:
                    break
            pieces.append(piece or 0)
            start = end
        return pieces or [0]


# Encoders with the same pieces share one cache of encoded types.
get_shared_vocabulary = lru_cache(4)(PieceVocabulary)


def select_frequent_pieces(word_counts: Iterable[Mapping[str, int]], size: int) -> list[str]:
    """Returns up to `size` pieces: all characters of `word_counts`, then its frequent words."""
    counts: Counter[str] = Counter()
    for text, count in chain.from_iterable(part.items() for part in word_counts):
        counts[_normalize_word(text)] += count
    characters = sorted(set("".join(counts)))
    frequent = (word for word, _ in counts.most_common())
    pieces = [UNKNOWN_PIECE, *characters, *(f"##{c}" for c in characters), *frequent]
    return list(dict.fromkeys(pieces))[:size]


# Cached, since the analyser's and the tagger's vocabularies encode the same new words.
@lru_cache(2**13)
def _normalize_and_hash_word(text: str) -> tuple[str, bytes]:
    normalized = _normalize_word(text)
    features = (f"shape {word_shape(text)}", f"end {normalized[-2:]}", f"ending {normalized[-4:]}")
    hashes = [zlib.crc32(feature.encode()) % N_SPELLING_ROWS for feature in features]
    return normalized, array("i", hashes).tobytes()


def _normalize_word(text: str) -> str:
    if text.isascii():
        return text[:_MAX_CHARACTERS].lower()
    letters = unicodedata.normalize("NFKD", text[:_MAX_CHARACTERS].translate(_ASCII_PUNCTUATION))
    return "".join(c for c in letters.lower() if not unicodedata.combining(c))
