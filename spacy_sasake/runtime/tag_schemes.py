"""The tag schemes by which the CRF marks spans."""

from typing import NamedTuple

import numpy as np

from .sequence_packing import Indices


class TagScheme(NamedTuple):
    """The tags of a one-word span and of a longer one's words. Outside is 0.

    `before` and `after` are the tags that can stand next to a span without joining it. Among
    them is -1, the edge of a sentence.
    """

    single: int
    first: int
    middle: int
    last: int
    before: list[int]
    after: list[int]

    def encode_spans(self, starts: Indices, ends: Indices, word_count: int) -> Indices:
        """Returns (word_count,) tags for the spans. Of overlapping spans, the longest is kept."""
        tags = np.zeros(word_count, np.int64)
        spans = zip(starts.tolist(), ends.tolist(), strict=True)
        for start, end in sorted(spans, key=lambda span: (span[0] - span[1], span[0])):
            if not tags[start:end].any():
                tags[start:end] = self.middle
                tags[start], tags[end - 1] = self.first, self.last
                if end - start == 1:
                    tags[start] = self.single
        return tags


TAG_SCHEMES = {
    "KP/NKP": TagScheme(1, 1, 1, 1, before=[0, -1], after=[0, -1]),
    "BILUO": TagScheme(1, 2, 3, 4, before=[0, 1, 4, -1], after=[0, 1, 2, -1]),
}
