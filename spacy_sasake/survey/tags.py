"""Gives each topic one wording across a library, for write-back."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from ..writers.results import PaperResult
from .acronyms import is_expanded_acronym
from .duplicates import group_duplicate_records
from .options import SurveyOptions
from .records import build_record
from .spelling import rank_wordings
from .topic_terms import TopicTerms


def list_topic_names(
    results: Iterable[PaperResult], thesaurus: Mapping[str, str] | None = None, min_papers: int = 1
) -> list[list[str]]:
    """Returns each result's distinct topics in rank order, if `min_papers` papers have them.

    A topic's name is its replacement in `thesaurus`, or else its most common existing tag (author
    keyword), or else its most common keyphrase. Tags count towards `min_papers` too.
    """
    records = [build_record(result._replace(text="")) for result in results]
    terms = TopicTerms(records, SurveyOptions(thesaurus=thesaurus or {}), with_keywords=True)
    tags, keyphrases = defaultdict(list), defaultdict(list)
    long_forms: dict[str, str] = {}
    paper_terms = []
    for record, keyphrase_terms, keywords in zip(
        records, terms.keyphrases, terms.keywords, strict=True
    ):
        for index, term in keyphrase_terms.items():
            keyphrases[term].append((phrase := record.phrases[index]).text)
            if is_expanded_acronym(phrase.text, phrase.key):
                long_forms[term] = terms.keys[term]
        for index, term in keywords.items():
            tags[term].append(record.keywords[index])
        paper_terms.append({*keyphrase_terms.values(), *keywords.values()})
    groups = (
        group_duplicate_records(records) if min_papers > 1 else [[i] for i in range(len(records))]
    )
    counts = Counter(
        term for rows in groups for term in set().union(*(paper_terms[i] for i in rows))
    )
    names = {
        term: (terms.labels.get(term) or rank_wordings(tags.get(term) or wordings))[0]
        for term, wordings in keyphrases.items()
        if counts[term] >= min_papers
    }
    # Where one acronym would name several topics, each takes its long form.
    name_counts = Counter(names.values())
    names |= {t: long_forms.get(t, name) for t, name in names.items() if name_counts[name] > 1}
    return [
        [*dict.fromkeys(names[t] for t in row.values() if t in names)] for row in terms.keyphrases
    ]
