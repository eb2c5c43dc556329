"""Counts the topics of a deduplicated, filtered collection."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from operator import mul
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from . import trends
from .acronyms import is_expanded_acronym, is_ordinary_word, normalize_acronym
from .duplicates import group_duplicate_records
from .incidence import Incidence, Indices, encode_pairs
from .mentions import find_mentions
from .network import DEFAULT_TOPIC_COUNT, build_cooccurrence_graph
from .options import SurveyOptions
from .paper_details import PaperDetails
from .records import Phrase, Record, merge_records
from .screening import EXCLUSION_REASONS
from .spelling import rank_wordings
from .topic_terms import TopicTerms

_MENTION_COUNTS = ("mentions", "all")
# A word that this many times more papers mention than have as a keyphrase is general vocabulary.
_MAX_MENTION_RATIO = 30
# Topics are summarized in batches of about this many papers, to amortize NumPy's overhead.
_BATCH_PAPERS = 20_000


class Topic(NamedTuple):
    """One topic of a survey. docs/survey.md describes the fields."""

    keyphrase: str
    key: str
    papers: int
    share: float
    mean_year: float | None
    trend: str
    q_value: float | None
    variants: tuple[str, ...]
    by_year: dict[int, int]
    paper_ids: tuple[str, ...]
    keyphrase_papers: int
    mention_papers: int | None
    authors: tuple[tuple[str, int], ...]
    venues: tuple[tuple[str, int], ...]
    most_cited: tuple[tuple[str, str, int], ...]


class Survey(Sequence[Topic]):
    """A collection's topics, in descending order of paper count.

    Attributes:
        evidence: what `Topic.papers` counts, a key of `COUNT_DESCRIPTIONS`.
        n_papers: the records less `n_duplicates` and the papers that the filter excluded.
        record_counts: the counts of a PRISMA flow diagram, by label.
        duplicates: each removed record, with the record that was kept for it.
        by_year: the number of papers of each year that has any, in order.
        missing_text_count: the number of papers, before filtering, whose text was not saved.
        has_mentions: whether every included paper has its text, so that mentions are counted.
        papers: each paper's record with the most mentions, completed from its duplicates.
        record_indices: for each paper, the input indices of its records, that record first.
        phrase_topics: for each paper, the topic index of each of its phrases.
        phrase_indices: from the index of a paper that lost phrases to the indices of the rest.
        generic_words: the words that are no topics under a count of mentions, most frequent first.
        unused_labels: the thesaurus's labels that match no topic.
    """

    def __init__(self, records: Sequence[Record], options: SurveyOptions | None = None) -> None:
        options = options or SurveyOptions()
        self.evidence = options.count
        self._select_papers(records, options)
        self._check_evidence()
        self.paper_details = PaperDetails(self.papers)
        self.by_year = dict(sorted(Counter(p.year for p in self.papers if p.year).items()))
        phrase_ids = self._count_terms(options)

        # Term ids follow the keyphrase count; topic indices follow `evidence`.
        sizes = self._incidences[self.evidence].sizes.copy()
        generic_ids = self._find_generic_terms() if self.evidence in _MENTION_COUNTS else []
        self.generic_words = [self._get_wordings(term_id)[0] for term_id in generic_ids]
        sizes[generic_ids] = 0
        self._term_ids = (-sizes).argsort(kind="stable")[: np.count_nonzero(sizes)]
        self._topic_indices = np.full(len(sizes), -1)
        self._topic_indices[self._term_ids] = np.arange(len(self))
        self._filter_phrases(phrase_ids)
        self._trends = self._test_trends()

    def __len__(self) -> int:
        return len(self._term_ids)

    def __getitem__(self, index: Any) -> Any:
        term_ids = self._term_ids[index]
        topics = list(self._iter_topics(np.atleast_1d(term_ids)))
        return topics if np.ndim(term_ids) else topics[0]

    def __iter__(self) -> Iterator[Topic]:
        return self._iter_topics(self._term_ids)

    def __repr__(self) -> str:
        return f"<Survey of {self.n_papers:,} papers and {len(self):,} topics>"

    def get_paper_topics(
        self, evidence: str | None = None, max_topics: int | None = None
    ) -> list[list[int]]:
        """Returns each paper's topic indices by `evidence`, which defaults to the survey's."""
        indices = np.where(self._topic_indices < (max_topics or len(self)), self._topic_indices, -1)
        return self._incidences[evidence or self.evidence].list_paper_topics(indices)

    def list_generic_topics(self) -> list[int]:
        """Returns the indices of the topics that a count of mentions would drop as generic."""
        indices = self._topic_indices[self._find_generic_terms() if self.has_mentions else []]
        return indices[indices >= 0].tolist()

    def network(self, max_topics: int = DEFAULT_TOPIC_COUNT) -> "nx.Graph[str]":
        """Returns the co-occurrence graph of the first `max_topics` topics, with keys as nodes."""
        topics = self[:max_topics]
        paper_topics = self.get_paper_topics(max_topics=max_topics)
        graph: Any = build_cooccurrence_graph([topic.papers for topic in topics], paper_topics)
        for topic, node in zip(topics, graph.nodes.values(), strict=True):
            node.update(label=topic.keyphrase, papers=topic.papers, trend=topic.trend)
            if topic.mean_year is not None:
                node["mean_year"] = round(topic.mean_year, 2)
        return nx.relabel_nodes(graph, {index: topic.key for index, topic in enumerate(topics)})

    def _select_papers(self, records: Sequence[Record], options: SurveyOptions) -> None:
        """Removes duplicates and then applies the filter, in the order of a PRISMA diagram."""
        groups = group_duplicate_records(records)
        papers = [merge_records([records[i] for i in indices]) for indices in groups]
        reasons = [""] * len(papers)
        if paper_filter := options.paper_filter:
            paper_filter.check_document_types(papers)
            reasons = list(map(paper_filter.find_exclusion_reason, papers))
        self.record_indices = [
            ids for ids, reason in zip(groups, reasons, strict=True) if not reason
        ]
        self.papers = [paper for paper, reason in zip(papers, reasons, strict=True) if not reason]
        self.duplicates = [(records[i], records[kept]) for kept, *rest in groups for i in rest]
        self.n_papers, self.n_duplicates = len(self.papers), len(self.duplicates)
        self.missing_text_count = sum(map(_is_text_missing, papers))
        self.has_mentions = not any(map(_is_text_missing, self.papers))
        self.record_counts = {
            "records identified": len(records),
            "duplicates removed": self.n_duplicates,
            "records screened": len(papers),
            **{f"excluded {r}": reasons.count(r) for r in EXCLUSION_REASONS if r in reasons},
            "papers included": self.n_papers,
        }

    def _check_evidence(self) -> None:
        if self.evidence in _MENTION_COUNTS and not self.has_mentions:
            share = f"{sum(map(_is_text_missing, self.papers)):,} of {self.n_papers:,}"
            raise ValueError(
                f"Counting mentions needs each paper's text, which {share} saved results lack. "
                "Give the papers themselves, or extract them with --with-text."
            )
        has_keywords = any(paper.keywords for paper in self.papers)
        if self.evidence == "author-keywords" and self.papers and not has_keywords:
            raise ValueError(
                "No paper has author keywords. Name their field with --keywords-field."
            )

    def _count_terms(self, options: SurveyOptions) -> list[dict[int, int]]:
        """Finds each term's papers. Returns each paper's term ids, by the index of their phrase."""
        with_keywords = self.evidence in ("author-keywords", "all")
        terms = TopicTerms(self.papers, options, with_keywords=with_keywords)
        rows = list(zip(self.papers, terms.keyphrases, terms.keywords, strict=True))
        names = _sort_terms(
            [[*phrases.values(), *keywords.values()] for _, phrases, keywords in rows]
        )
        ids = {term: index for index, term in enumerate(names)}
        self._keys = [terms.keys[term] for term in names]
        self._labels = {ids[term]: labels for term, labels in terms.labels.items() if term in ids}
        self.unused_labels = terms.unused_labels

        phrases, term_ids = [], []
        for paper, phrase_terms, keyword_terms in rows:
            if self.evidence != "author-keywords":
                phrases += [paper.phrases[index] for index in phrase_terms]
                term_ids += [ids[term] for term in phrase_terms.values()]
            phrases += [terms.parse_keyword(paper.keywords[index]) for index in keyword_terms]
            term_ids += [ids[term] for term in keyword_terms.values()]
        self._index_wordings(phrases, term_ids)

        keyphrases, keywords = (
            encode_pairs([[ids[term] for term in row.values()] for row in by_paper])
            for by_paper in (terms.keyphrases, terms.keywords)
        )
        phrase_ids = [{index: ids[term] for index, term in row.items()} for row in terms.keyphrases]
        del terms, rows, ids  # lowers the peak memory of mention counting
        pairs = {"keyphrases": [keyphrases], "author-keywords": [keywords]}
        if self.has_mentions:
            # A keyphrase is a mention, also where its wording alone would be ambiguous.
            pairs["mentions"] = [keyphrases, self._find_mentions(phrases, term_ids)]
            pairs["all"] = [*pairs["mentions"], keywords]
        self._incidences = {
            name: Incidence(pairs[name], len(names), self.n_papers)
            for name in pairs.keys() & {"keyphrases", "author-keywords", "mentions", self.evidence}
        }
        return phrase_ids

    def _index_wordings(self, phrases: list[Phrase], term_ids: list[int]) -> None:
        """Builds the inverted index from a term id to the texts of its phrases."""
        flat_ids = np.array(term_ids, int)
        order = flat_ids.argsort(kind="stable")
        self._offsets = flat_ids[order].searchsorted(np.arange(len(self._keys) + 1))
        self._texts = [phrases[index].text for index in order]
        abbreviated = {
            i for i, p in zip(term_ids, phrases, strict=True) if normalize_acronym(p.text)
        }
        names = (self._get_wordings(term_id)[0] for term_id in abbreviated)
        self._acronym_counts = Counter(map(normalize_acronym, names))

    def _find_mentions(self, phrases: list[Phrase], term_ids: list[int]) -> Indices:
        counts = Counter(zip((phrase.text for phrase in phrases), term_ids, strict=True))
        expanded = {i for text, i in counts if is_expanded_acronym(text, self._keys[i])}
        counts.update((self._keys[term_id], term_id) for term_id in expanded)
        counts.update((label, i) for i, labels in self._labels.items() for label in labels)
        return find_mentions([paper.text for paper in self.papers], counts, expanded)

    def _find_generic_terms(self) -> list[int]:
        """Returns the ids of words such as "data", unless the thesaurus names them."""
        sizes = {name: incidence.sizes for name, incidence in self._incidences.items()}
        chosen = np.maximum(sizes["keyphrases"], sizes["author-keywords"])
        ids = np.flatnonzero(sizes["mentions"] > _MAX_MENTION_RATIO * chosen)
        return [
            term_id
            for term_id in ids[(-sizes["mentions"][ids]).argsort(kind="stable")].tolist()
            if term_id not in self._labels and is_ordinary_word(self._get_wordings(term_id)[0])
        ]

    def _filter_phrases(self, phrase_ids: list[dict[int, int]]) -> None:
        """Removes from `papers` the phrases that were dropped, or whose topic has no papers."""
        topic_indices = self._topic_indices.tolist()
        self.phrase_indices: dict[int, list[int]] = {}
        self.phrase_topics: list[list[int]] = []
        for row, (paper, ids) in enumerate(zip(self.papers, phrase_ids, strict=True)):
            indices = [index for index, term_id in ids.items() if topic_indices[term_id] >= 0]
            self.phrase_topics.append([topic_indices[ids[index]] for index in indices])
            if len(indices) < len(paper.phrases):
                self.phrase_indices[row] = indices
                self.papers[row] = paper._replace(phrases=tuple(paper.phrases[i] for i in indices))

    def _get_wordings(self, term_id: int) -> list[str]:
        start, end = self._offsets.item(term_id), self._offsets.item(term_id + 1)
        return rank_wordings(self._texts[start:end])

    def _choose_name(self, term_id: int, wordings: list[str]) -> str:
        if term_id in self._labels:
            return self._labels[term_id][0]
        name, key = wordings[0], self._keys[term_id]
        # Where one acronym would name several topics, each shows its long form.
        acronym = is_expanded_acronym(name, key) and normalize_acronym(name)
        if acronym and self._acronym_counts[acronym] > 1:
            return next((text for text in wordings if not normalize_acronym(text)), key)
        return name

    def _iter_batches(self, term_ids: Indices) -> Iterator[tuple[Indices, Indices, Indices]]:
        """Yields batches of `term_ids`, each with the group id and row of their papers."""
        counted = self._incidences[self.evidence]
        batch_ids = counted.sizes[term_ids].cumsum() // _BATCH_PAPERS
        for start, end in pairwise(
            [*np.flatnonzero(np.diff(batch_ids, prepend=-1)), len(term_ids)]
        ):
            yield term_ids[start:end], *counted.gather_pairs(term_ids[start:end])

    def _iter_topics(self, term_ids: Indices) -> Iterator[Topic]:
        """Builds topics on access, since a large collection has several for each paper."""
        keyphrases, mentions = self._incidences["keyphrases"], self._incidences.get("mentions")
        for batch, group_ids, rows in self._iter_batches(term_ids):
            summaries = self.paper_details.summarize_groups(group_ids, rows)
            for term_id, (by_year, ids, *leaders) in zip(batch.tolist(), summaries, strict=True):
                wordings = self._get_wordings(term_id)
                name = self._choose_name(term_id, wordings)
                year_sum = sum(map(mul, by_year, by_year.values()))
                trend, q_value = self._trends.get(term_id, ("", None))
                yield Topic(
                    name,
                    self._keys[term_id],
                    len(ids),
                    len(ids) / self.n_papers,
                    year_sum / sum(by_year.values()) if by_year else None,
                    trend,
                    q_value,
                    tuple([text for text in wordings if text.lower() != name.lower()]),
                    by_year,
                    ids,
                    keyphrases.sizes.item(term_id),
                    mentions.sizes.item(term_id) if mentions else None,
                    *leaders,
                )

    def _test_trends(self) -> dict[int, tuple[str, float]]:
        counts = {}
        is_frequent = self._incidences[self.evidence].sizes[self._term_ids] >= trends.MIN_PAPERS
        for batch, *pairs in self._iter_batches(self._term_ids[is_frequent]):
            for term_id, by_year in zip(
                batch.tolist(), self.paper_details.count_by_year(*pairs), strict=True
            ):
                if sum(by_year.values()) >= trends.MIN_PAPERS:
                    counts[term_id] = [by_year.get(year, 0) for year in self.by_year]
        if len(self.by_year) < 2 or not counts:
            return {}
        totals = np.array([*self.by_year.values()], float)
        results = trends.detect_trends(np.array([*counts.values()], float), totals)
        return dict(zip(counts, results, strict=True))


def _is_text_missing(paper: Record) -> bool:
    return not paper.text and bool(paper.title or paper.phrases)


def _sort_terms(terms: list[list[str]]) -> list[str]:
    """Sorts the distinct terms by descending paper count, then by rank sum, then by name."""
    paper_counts = Counter(chain.from_iterable(map(set, terms)))
    rank_sums = dict.fromkeys(paper_counts, 0)
    for paper_terms in terms:
        for rank, term in enumerate(paper_terms):
            rank_sums[term] += rank
    return sorted(paper_counts, key=lambda term: (-paper_counts[term], rank_sums[term], term))
