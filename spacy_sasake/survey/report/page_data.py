"""Builds the JSON data that the report's scripts read."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from ...lang.en import inflection
from .. import spelling, trends
from ..collection import Survey
from ..network import build_cooccurrence_graph
from ..palette import COLOURS

_MAX_MAP_TOPICS = 80
_MIN_MAP_TOPICS = 20
_MAX_VARIANTS = 8
_COUNT_LABELS = {
    "keyphrases": "Keyphrase",
    "mentions": "Mention",
    "author-keywords": "Keyword",
    "all": "Any",
}


def get_count_labels(survey: Survey) -> dict[str, str]:
    """Returns the column heading of each count that the report shows, by its `--count` name."""
    names = {"keyphrases", survey.evidence, *["mentions"] * survey.has_mentions}
    return {name: label for name, label in _COUNT_LABELS.items() if name in names}


def build_page_data(survey: Survey, article_indices: Mapping[int, int]) -> dict[str, Any]:
    """`article_indices` maps the input index of each included record to its index in the page."""
    labels = get_count_labels(survey)
    paper_topics = {name: survey.get_paper_topics(name) for name in labels}
    sizes = [topic.papers for topic in survey[:_MAX_MAP_TOPICS]] if survey.n_papers > 1 else []
    node_count = max(sum(size > 1 for size in sizes), _MIN_MAP_TOPICS)
    network = build_cooccurrence_graph(sizes[:node_count], paper_topics[survey.evidence])
    names, variants = [], {}
    for index, topic in enumerate(survey):
        names.append(topic.keyphrase)
        if topic.variants:
            variants[index] = topic.variants[:_MAX_VARIANTS]
    authors, venues = survey.paper_details.authors, survey.paper_details.venues
    columns = (
        [paper.year for paper in survey.papers],
        survey.phrase_topics,
        [[article_indices[index] for index in copies] for copies in survey.record_indices],
        authors.ids_by_paper,
        venues.ids_by_paper,
        [paper.citation_count for paper in survey.papers],
    )
    return {
        "names": names,
        "variants": variants,
        "genericTopics": survey.list_generic_topics(),
        "count": survey.evidence,
        # Pairs keep their order, whereas the keys of a dict are sorted.
        "countLabels": list(labels.items()),
        "paperTopics": paper_topics,
        "papers": list(zip(*columns, strict=True)),
        "authors": authors.names,
        "venues": venues.names,
        "nodes": [[node["x"], node["y"], node["cluster"]] for node in network.nodes.values()],
        "links": list(network.edges(data="weight")),
        "colours": COLOURS,
        "trendSettings": {
            "minPapers": trends.MIN_PAPERS,
            "maxExactPapers": trends.MAX_EXACT_PAPERS,
            "rankLevels": trends.RANK_LEVELS,
            "falseDiscoveryRate": trends.FALSE_DISCOVERY_RATE,
        },
        "words": {
            "irregularNouns": {word: word for word in inflection.SINGULARS_ENDING_IN_S}
            | dict(inflection.IRREGULAR_PLURALS),
            "pluralEndings": _convert_rules(inflection.PLURAL_ENDINGS),
            "britishSpellings": _convert_rules(spelling.BRITISH_SPELLINGS),
            "symbolNames": {chr(code): name for code, name in spelling.SYMBOL_NAMES.items()},
        },
    }


def _convert_rules(rules: Iterable[tuple[re.Pattern[str], str]]) -> list[tuple[str, str]]:
    """Returns each pattern with its replacement in JavaScript's syntax."""
    return [(pattern.pattern, replacement.replace("\\", "$")) for pattern, replacement in rules]
