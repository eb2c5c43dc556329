"""Finds the papers that mention each topic, in time linear in the length of their texts."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set

import numpy as np
from numpy.typing import NDArray

from ..lang.en.initials import is_subsequence
from ..lang.en.word_lists import FUNCTION_WORDS, LINKING_WORDS
from .acronyms import normalize_acronym
from .incidence import Indices, find_unique_values, gather_ranges
from .letter_case import is_coined_name
from .words import TOKEN_PATTERN, normalize_token

_BATCH_BYTES = 1_000_000
# Tokens of up to this many letters are different terms as a word and as an acronym: cat, CAT.
_MAX_HOMONYM_LETTERS = 4
# Acronyms of up to this many letters have many meanings, so their definitions are checked.
_MAX_AMBIGUOUS_LETTERS = 3
# The share of a wording's uses, or of an acronym's definitions, that one topic needs to claim it.
_MIN_MAJORITY = 0.75
_NO_TOPIC = -1
_TEXT_END = "\0"


def find_mentions(
    texts: Sequence[bytes], wording_counts: Mapping[tuple[str, int], int], has_long_form: Set[int]
) -> Indices:
    """Returns `topic * len(texts) + row`, possibly repeated, for each text that mentions a topic.

    `wording_counts` has the frequency of each (wording, topic). `has_long_form` has the topics
    whose acronym is defined: it does not count for them where texts define it differently.
    """
    matcher = _WordingMatcher(wording_counts, has_long_form)
    batches = [[np.empty(0, np.int64)] * 4]
    for start, end in _split_batches(texts):
        rows, topics, is_acronym, is_definition = matcher.find_matches(texts[start:end])
        pairs = topics * len(texts) + rows + start
        masks = ~is_acronym, is_acronym, is_definition
        spelt_out, abbreviated, defined = (find_unique_values(pairs[mask]) for mask in masks)
        # A text that defines "(SD)" and lacks the topic's long form gives it another meaning.
        redefined = np.setdiff1d(defined, spelt_out, assume_unique=True)
        abbreviated = np.setdiff1d(abbreviated, redefined, assume_unique=True)
        batches.append([spelt_out, abbreviated, defined, redefined])
    del matcher
    spelt_out, abbreviated, defined, redefined = map(np.concatenate, zip(*batches, strict=True))
    defined_counts, redefined_counts = (
        Counter((pairs // len(texts)).tolist()) for pairs in (defined, redefined)
    )
    ambiguous = [
        t for t, n in redefined_counts.items() if n > (1 - _MIN_MAJORITY) * defined_counts[t]
    ]
    return np.concatenate([spelt_out, abbreviated[~np.isin(abbreviated // len(texts), ambiguous)]])


def _split_batches(texts: Sequence[bytes]) -> Iterator[tuple[int, int]]:
    start = size = 0
    for end, text in enumerate(texts, 1):
        if (size := size + len(text)) >= _BATCH_BYTES or end == len(texts):
            yield start, end
            start, size = end, 0


class _Vocabulary(dict[str, int]):
    """Assigns consecutive ids to tokens on lookup, and ids from 1 to their normalized words."""

    def __init__(self) -> None:
        self.tokens: list[str] = []
        self.word_ids = array("q")
        self._words: dict[str, int] = {}

    def __missing__(self, token: str) -> int:
        self.word_ids.append(self._words.setdefault(normalize_token(token), len(self._words) + 1))
        self.tokens.append(token)
        return self.setdefault(token, len(self))


class _ChunkTokenizer(dict[bytes, int]):
    """Runs the regular expression once for each distinct chunk between white space."""

    def __init__(self, vocabulary: _Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._token_ids, self._offsets = array("q"), array("q", [0])

    def __missing__(self, chunk: bytes) -> int:
        tokens = TOKEN_PATTERN.findall(chunk.decode())
        self._token_ids.extend(map(self._vocabulary.__getitem__, tokens))
        self._offsets.append(len(self._token_ids))
        return self.setdefault(chunk, len(self))

    def tokenize_texts(self, texts: Sequence[bytes]) -> Indices:
        """Returns the token ids of `texts`, with `_TEXT_END` after each."""
        separator = f" {_TEXT_END} ".encode()
        joined = separator.join([*(text.replace(separator[1:2], b".") for text in texts), b""])
        chunk_ids = np.array(list(map(self.__getitem__, joined.split())))
        offsets = np.asarray(self._offsets)
        starts = offsets[chunk_ids]
        return np.asarray(self._token_ids)[gather_ranges(starts, offsets[chunk_ids + 1] - starts)]


class _WordingMatcher:
    """A trie over normalized words, which is advanced from all offsets of a batch at once."""

    def __init__(self, counts: Mapping[tuple[str, int], int], has_long_form: Set[int]) -> None:
        self._vocabulary = vocabulary = _Vocabulary()
        self._tokenizer = _ChunkTokenizer(vocabulary)
        self._has_long_form = has_long_form
        # From `parent << 32 | word id` to the child node. The root is node 0.
        edges: dict[int, int] = {}
        topic_by_node: dict[int, int] = {}
        nodes, cased_nodes = [], set()
        for wording, topic in counts:
            tokens, node = TOKEN_PATTERN.findall(wording.replace(_TEXT_END, ".")), 0
            for token in tokens:
                edge = node << 32 | vocabulary.word_ids[vocabulary[token]]
                node = edges.setdefault(edge, len(edges) + 1)
            nodes.append(node)
            if topic_by_node.setdefault(node, topic) != topic or len(tokens) == 1:
                cased_nodes.add(node)
        # At these nodes the case of the first token decides: (token, topic, count, is one token).
        self._candidates: dict[int, list[tuple[str, int, int, bool]]] = defaultdict(list)
        for node, ((wording, topic), count) in zip(nodes, counts.items(), strict=True):
            if node in cased_nodes and node:
                first, *others = TOKEN_PATTERN.findall(wording)
                self._candidates[node].append((first, topic, count, not others))
        self._choices: dict[int, tuple[int, bool]] = {}
        self._topics = np.full(len(edges) + 1, _NO_TOPIC)
        self._topics[list(topic_by_node)] = list(topic_by_node.values())
        self._is_cased = np.isin(np.arange(len(edges) + 1), list(cased_nodes))
        # The last edge is a sentinel, so that a binary search stays within the array.
        unsorted = np.array([*edges, np.iinfo(np.int64).max])
        self._edges, self._children = np.sort(unsorted), unsorted.argsort() + 1

    def find_matches(
        self, texts: Sequence[bytes]
    ) -> tuple[Indices, Indices, NDArray[np.bool_], NDArray[np.bool_]]:
        """Returns each match's row and topic, and whether it is a short acronym, and defined."""
        vocabulary = self._vocabulary
        token_ids = self._tokenizer.tokenize_texts(texts)
        rows = (token_ids == vocabulary[_TEXT_END]).cumsum()
        starts, nodes = self._walk_trie(np.asarray(vocabulary.word_ids)[token_ids])
        topics, is_acronym = self._topics[nodes], np.zeros(len(nodes), bool)
        is_cased = self._is_cased[nodes]
        codes, inverse = np.unique((nodes << 32 | token_ids[starts])[is_cased], return_inverse=True)
        choices = [self._choices.get(code) or self._choose_topic(code) for code in codes.tolist()]
        topics[is_cased], is_acronym[is_cased] = np.array(choices, int).reshape(-1, 2)[inverse].T
        is_definition = is_acronym & (token_ids[starts - 1] == vocabulary["("])
        is_definition &= token_ids[starts + 1] == vocabulary[")"]
        is_definition[is_definition] = [
            self._is_after_long_form(token_ids, start) for start in starts[is_definition].tolist()
        ]
        is_match = topics != _NO_TOPIC
        return (
            rows[starts[is_match]],
            topics[is_match],
            is_acronym[is_match],
            is_definition[is_match],
        )

    def _is_after_long_form(self, token_ids: Indices, start: int) -> bool:
        """Whether the tokens before the parenthesis have the initials of the acronym at `start`."""
        tokens = self._vocabulary.tokens
        letters = normalize_acronym(tokens[token_ids[start]])
        preceding_ids = token_ids[max(start - 2 * len(letters) - 1, 0) : start].tolist()
        return is_subsequence(letters, "".join(tokens[i][0] for i in preceding_ids).lower())

    def _walk_trie(self, word_ids: Indices) -> tuple[Indices, Indices]:
        """Returns the start offset and the trie node of each wording in `word_ids`."""
        # Offsets in word order make the binary searches nearly sequential.
        starts, nodes, depth = word_ids.argsort(), np.zeros(len(word_ids), np.int64), 0
        matches = []
        while len(starts):
            edges = nodes << 32 | word_ids[starts + depth]
            indices = self._edges.searchsorted(edges)
            has_edge = self._edges[indices] == edges
            starts, nodes, depth = starts[has_edge], self._children[indices[has_edge]], depth + 1
            matches.append(np.stack([starts, nodes])[:, self._topics[nodes] != _NO_TOPIC])
        starts, nodes = np.concatenate(matches, axis=1)
        return starts, nodes

    def _choose_topic(self, code: int) -> tuple[int, bool]:
        """Returns the topic of `node << 32 | first token id`, and if that is a short acronym."""
        token, candidates = self._vocabulary.tokens[code & 0xFFFFFFFF], self._candidates[code >> 32]
        is_one_token = candidates[0][3]
        exact = [c for c in candidates if c[0].removesuffix("s") == token.removesuffix("s")]
        counts: Counter[int] = Counter()
        for written, topic, count, _ in exact or candidates:
            if not is_one_token or _is_same_term(written, token):
                counts[topic] += count
        topic = next(
            (t for t, n in counts.items() if n >= _MIN_MAJORITY * counts.total()), _NO_TOPIC
        )
        is_short = is_one_token and 0 < len(normalize_acronym(token)) <= _MAX_AMBIGUOUS_LETTERS
        return self._choices.setdefault(code, (topic, is_short and topic in self._has_long_form))


def _is_same_term(wording: str, token: str) -> bool:
    """Whether two tokens with one normalized form are one term: IoT and IOT, not CAN and can."""
    acronym, token_acronym = normalize_acronym(wording), normalize_acronym(token)
    if is_coined_name(wording) and wording.lower() == token.lower() and len(token) > 2:
        return True
    if acronym or token_acronym:
        return acronym == token_acronym or (not acronym and len(token) > _MAX_HOMONYM_LETTERS)
    if token.lower() in FUNCTION_WORDS or token.lower() in LINKING_WORDS:
        return False  # As and In are elements too
    return wording == token or len(token) > 2 or not token.isalpha()
