"""The settings of a survey."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from .screening import PaperFilter

COUNT_DESCRIPTIONS = {
    "keyphrases": "papers for which the topic was extracted as a keyphrase",
    "mentions": "papers whose title or abstract (or body, if it was read) has the topic",
    "author-keywords": "papers whose authors list the topic as a keyword",
    "all": "papers that have the topic as a keyphrase, a mention or an author keyword",
}


@dataclass(frozen=True)
class SurveyOptions:
    """`thesaurus` maps a label to its replacement, or to "" to drop it. `top_n` is per paper."""

    stop_phrases: Sequence[str] = ()
    top_n: int | None = None
    count: str = "keyphrases"
    thesaurus: Mapping[str, str] = field(default_factory=dict)
    paper_filter: PaperFilter | None = None

    def __post_init__(self) -> None:
        if self.count not in COUNT_DESCRIPTIONS:
            expected = ", ".join(COUNT_DESCRIPTIONS)
            raise ValueError(f"count must be one of {expected}, not {self.count!r}.")
