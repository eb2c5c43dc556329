"""Distinguishes a database's index terms from author keywords by the record's provenance."""

import re
from collections.abc import Mapping

from .databases import normalize_field_name

# Fields that contain only author keywords.
_AUTHOR_FIELDS = ("keyphrases", "authorkeywords", "authkeywords", "identifierkeywords", "de")
# These tags mix index terms with author keywords.
_SHARED_TAGS = ("kw", "k1", "%k")
_NAME_FIELDS = "db dp an source database remotedatabase archive librarycatalog %~ %w %m"
_INDEXER_NAME = re.compile(
    r"(?i)scopus|embase|medline|pubmed(?! ?central)|\bnlm\b|psyc(info|net|articles)|ebsco|cinahl"
    r"|\beric\b|\bCN-\d|cochrane|xplore|compendex|\binspec\b|openalex"
)
_URL_HOST = re.compile(r"https?://([\w.-]+)")
# Only an export links to these hosts. Any library links to PubMed.
_INDEXER_HOST = re.compile(r"scopus|embase|psycnet|ebsco|\beric\.ed|cochranelibrary|openalex")
_PUBMED_HOST = re.compile(r"ncbi.nlm|europepmc")
# MeSH's and Emtree's check tags, and a heading with a qualifier.
_INDEX_TERM = re.compile(
    r"Humans|Animals|Middle Aged|(?i:article|nonhuman|controlled study|major clinical study)"
    r"|.+/(\*.+|.*(ology|therapy|metabolism|genetics|effects|diagnosis|methods))"
)


def remove_index_terms(keywords: list[str], field: str, provenance: Mapping[str, str]) -> list[str]:
    """Filters the `keywords` of `field`. `provenance` has other fields, by normalized name."""
    if (key := normalize_field_name(field)) in _AUTHOR_FIELDS:
        return keywords
    if key == "ot":
        # In MEDLINE's format, OTO names the owner of the terms. ERIC writes only OWN.
        owners = set(re.findall(r"\w+", provenance.get("oto") or provenance.get("own", "")))
        return keywords if owners <= {"NOTNLM", "NLM"} else []
    names = _URL_HOST.sub("", " ".join(provenance.get(name, "") for name in _NAME_FIELDS.split()))
    hosts = " ".join(_URL_HOST.findall(" ".join(provenance.values())))
    # EndNote's XML and Scopus's BibTeX use "keywords" as the others use a shared tag.
    is_scopus_bibtex = (field, provenance.get("source")) == ("keywords", "Scopus")
    is_shared = key in _SHARED_TAGS or "remotedatabase" in provenance or is_scopus_bibtex
    is_indexer = _INDEXER_NAME.search(names) or _INDEXER_HOST.search(hosts)
    is_indexed = is_indexer or _PUBMED_HOST.search(hosts) or provenance.get("pmid")
    has_index_terms = is_indexed and any(map(_INDEX_TERM.fullmatch, keywords))
    is_known_export = _is_xplore_export(provenance) or _is_openalex_ris(provenance)
    if (is_shared and is_indexer) or has_index_terms or is_known_export:
        return []
    if is_shared and "WOS:" in names:
        # Keywords Plus come last, in capitals.
        end = max((n for n, keyword in enumerate(keywords, 1) if not keyword.isupper()), default=0)
        return keywords[:end]
    return keywords


def _is_xplore_export(provenance: Mapping[str, str]) -> bool:
    """IEEE Xplore's RIS has the tag VO. Its BibTeX has numeric keys and empty fields."""
    text = " ".join(provenance.values())
    if "10.1109/" not in text and "IEEE" not in text:
        return False
    has_numeric_key = re.fullmatch(r"\d{6,8}", provenance.get("id", ""))
    has_empty_field = "number" in provenance and "" in map(provenance.get, ("number", "issn"))
    has_venue = "journal" in provenance or "booktitle" in provenance
    return "vo" in provenance or (has_venue and bool(has_numeric_key or has_empty_field))


def _is_openalex_ris(provenance: Mapping[str, str]) -> bool:
    """OpenAlex's RIS has affiliations under C1, ISO dates, and no identifier or database tag."""
    has_iso_date = re.fullmatch(r"\d{4}-\d\d-\d\d", provenance.get("da", ""))
    has_identifier = not provenance.keys().isdisjoint(("id", "an", "db", "dp"))
    return bool(has_iso_date) and "c1" in provenance and not has_identifier
