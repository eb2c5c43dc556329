"""Reads PubMed XML, JATS, EndNote XML, GROBID's TEI, arXiv's Atom and OAI-PMH."""

import re
from collections.abc import Iterator
from functools import partial
from xml.etree.ElementTree import Element

from .detection import detect_schema
from .fields import Record
from .papers import InputFailure, InputItem, NotPapersError
from .source import RECORD_SIZE_MESSAGE, Source, is_oversized_record
from .text_cleaning import format_inline_heading, join_blocks
from .xml_parsing import parse_xml, split_elements

_META = "front/article-meta"
_TRANSLATION = "sub-article[@article-type='translation']/*"
_RECORD_TAGS = {"PubMed": "PubmedArticle|PubmedBookArticle", "JATS": "article", "TEI": "TEI"}
_RECORD_TAGS |= {"EndNote": "record", "arXiv": "entry", "OAI-PMH": "record"}
# Each part's paths, in order of preference. The parts in `_CONCATENATED` use all of their paths.
SCHEMAS = {
    "PubMed": {
        "id": "*/PMID",
        "title": "*/Article/ArticleTitle */ArticleTitle */Article/VernacularTitle */Book/BookTitle",
        "abstract": "*/Article/Abstract */Abstract */OtherAbstract",
        "translated_abstract": "*/OtherAbstract",
        "keywords": "*/KeywordList[@Owner='NOTNLM']/Keyword",
        "year": "*/Article/Journal/JournalIssue/PubDate */ContributionDate .//PubDate",
        "doi": "*/ArticleIdList/ArticleId[@IdType='doi'] .//ELocationID[@EIdType='doi']",
        "authors": "*/Article/AuthorList/Author */AuthorList/Author",
        "venue": "*/Article/Journal/Title */Book/BookTitle",
        "document_type": ".//PublicationType",
    },
    "JATS": {
        "title": f"{_META}/title-group/article-title",
        "subtitle": f"{_META}/title-group/subtitle",
        "abstract": f"{_META}/abstract {_META}/trans-abstract",
        "translated_title": f"{_META}//trans-title {_META}/title-group/article-title "
        f"{_TRANSLATION}//title-group/article-title",
        "translated_abstract": f"{_META}/trans-abstract {_META}/abstract[@lang] "
        f"{_TRANSLATION}//abstract",
        "body": "body back/app-group back/app",
        "keywords": f"{_META}/kwd-group",
        "year": f"{_META}/pub-date/year",
        "doi": f"{_META}/article-id[@pub-id-type='doi']",
        "pmid": f"{_META}/article-id[@pub-id-type='pmid']",
        "authors": f"{_META}/contrib-group/contrib[@contrib-type='author']",
        "venue": "front/journal-meta//journal-title",
        "document_type": ".",
    },
    "EndNote": {
        "title": "titles/title",
        "abstract": "abstract",
        "keywords": "keywords/keyword",
        "year": "dates/year dates/pub-dates",
        "doi": "electronic-resource-num",
        "translated_title": "titles/translated-title",
        "url": "urls/related-urls/url urls/web-urls/url",
        "remote_database": "remote-database-name remote-database-provider accession-num",
        "authors": "contributors/authors/author",
        "venue": "titles/secondary-title periodical/full-title",
        "type": "work-type",
        "entry_type": "ref-type",
        "notes": "notes",
    },
    "TEI": {
        "title": "teiHeader/fileDesc/titleStmt/title",
        "abstract": "teiHeader/profileDesc/abstract",
        "body": "text/body",
        "keywords": "teiHeader//keywords/term teiHeader//keywords",
        "year": "teiHeader//publicationStmt/date",
        "doi": "teiHeader//idno[@type='DOI']",
        "authors": "teiHeader//analytic/author/persName",
        "venue": "teiHeader//monogr/title",
    },
    "arXiv": {
        "id": "id",
        "title": "title",
        "abstract": "summary",
        "year": "published",
        "doi": "doi",
        "authors": "author/name",
    },
    # arXiv's two metadata formats, and Dublin Core.
    "OAI-PMH": {
        "id": "header/identifier",
        "title": "metadata/*/title",
        "abstract": "metadata/*/abstract metadata/*/description",
        "translated_title": "metadata/*/title",
        "translated_abstract": "metadata/*/description[@lang]",
        "year": "metadata/*/created metadata/*/version/date metadata/*/date",
        "doi": "metadata/*/doi",
        "url": "metadata/*/identifier",
        "authors": "metadata/*/authors/author metadata/*/creator",
        "type": "metadata/*/type",
    },
}
_CONCATENATED = {"body", "translated_title", "translated_abstract", "url", "remote_database"}
# The children of an author's element, in output order.
_NAME_TAGS = "LastName surname keyname CollectiveName collab"
_NAME_TAGS += " ForeName given-names forename forenames"
_BLOCKS = {"p", "sec", "title", "head", "div", "list-item", "caption", "AbstractText", "def-item"}
_IGNORED_TAGS = {
    *("CopyrightInformation", "permissions", "object-id", "label", "table", "ref-list", "fn"),
    *("disp-formula", "formula", "annotation", "table-wrap-foot", "supplementary-material"),
    *("code", "preformat", "alt-text", "attrib", "kwd-group"),
}
_OTHER_KEYWORDS = re.compile(r"(?i)organism|abbrev|jel|msc|pacs|mesh|class|subject|index|npg")
# Placeholders for a block boundary and for a citation.
_BREAK, _CITATION = "\x1e", "\0"
_CITATIONS = re.compile(r" ?(?:[(\[]\0[\0 ,;–-]{0,200}[)\]]|\0(?:[ ,;–-]{1,2}\0)*)")
_DELETED_RECORD = re.compile(r"""<record[^<>]*>\s*<header[^<>]* status=["']deleted""")
# GROBID leaves several keywords in one term. A comma within a name has no space after it.
_TERM_SEPARATOR = re.compile(r",(?!\S)|[;·•]")
# eLife appends this line to abstracts and captions.
_DOI_LINE = re.compile(r"DOI: ?\S+")


def read_xml(source: Source) -> Iterator[InputItem]:
    if not (schema := detect_schema(source.peek_text())):
        raise NotPapersError(f"it is not XML of {', '.join(SCHEMAS)}")
    elements = split_elements(source.iter_chunks(), _RECORD_TAGS[schema])
    for number, (line, xml) in enumerate(elements, 1):
        location = f"{source.name}:{line}"
        is_oversized = is_oversized_record(len(xml))
        if message := RECORD_SIZE_MESSAGE if is_oversized else source.find_decoding_error(xml):
            yield InputFailure(location, message)
        elif not _DELETED_RECORD.match(xml):
            yield source.parse_record(partial(_build_record, xml, schema), number, location)


def _build_record(xml: str, schema: str) -> Record:
    root = parse_xml(xml)
    record: Record = {}
    for part, paths in SCHEMAS[schema].items():
        groups = map(root.findall, paths.split())
        if part in _CONCATENATED:
            record[part] = [_extract_value(part, [node]) for group in groups for node in group]
        else:
            record[part] = next(filter(None, (_extract_value(part, group) for group in groups)), "")
    return record


def _extract_value(part: str, elements: list[Element]) -> str | list[str]:
    if not elements:
        return ""
    if part == "keywords":
        # Beside a group that is marked as English, the unmarked ones are in the article's language.
        english = [element for element in elements if element.get("lang", "").startswith("en")]
        terms = [term for group in english or elements for term in _find_keyword_elements(group)]
        is_split = elements[0].tag not in ("term", "keywords")
        texts = list(map(_extract_text, terms))
        return texts if is_split else [k for text in texts for k in _TERM_SEPARATOR.split(text)]
    if part == "authors":
        return list(map(_extract_name, elements))
    if part in ("document_type", "type", "entry_type"):
        # JATS and EndNote have the type in an attribute.
        return ";".join(
            e.get("article-type") or e.get("name") or _extract_text(e) for e in elements
        )
    if part == "year":
        return " ".join(elements[0].itertext())
    # Digests, highlights and teasers have a type, and the abstract itself has none.
    element = min(elements, key=lambda element: "abstract-type" in element.attrib)
    return _extract_text(element, inline_headings=part.endswith("abstract"))


def _extract_name(author: Element) -> str:
    """Returns "family, given" if `author` marks these up, or else its text."""
    # A group's element may list its members, whose names are not the group's.
    paths = (path for tag in _NAME_TAGS.split() for path in (tag, f"name/{tag}"))
    pieces = [(node.text or "").strip() for path in paths for node in author.findall(path)]
    return f"{pieces[0]}, {' '.join(pieces[1:])}".strip(", ") if pieces else _extract_text(author)


def _find_keyword_elements(element: Element) -> list[Element]:
    if element.tag != "kwd-group":
        return [element]
    group_type = f"{element.get('kwd-group-type', '')} {element.findtext('title', '')}"
    is_english = element.get("lang", "en").lower().startswith("en")
    is_other = _OTHER_KEYWORDS.search(group_type.replace("Index T", ""))
    is_author_group = "author" in group_type.lower() or not is_other
    return element.findall(".//kwd") if is_author_group and is_english else []


def _extract_text(element: Element, inline_headings: bool = False) -> str:
    text = "".join(_iter_text(element, inline_headings))
    blocks = (_CITATIONS.sub("", " ".join(block.split())) for block in text.split(_BREAK))
    return join_blocks(block for block in blocks if not _DOI_LINE.fullmatch(block))


def _iter_text(element: Element, inline_headings: bool) -> Iterator[str]:
    yield format_inline_heading(element.get("Label", "")) + (element.text or "")
    for child in element:
        if child.tag == "title" and inline_headings:
            yield _BREAK + format_inline_heading("".join(child.itertext()))
        elif child.get("ref-type", child.get("type")) in ("bibr", "fn", "foot"):
            yield _CITATION
        elif child.tag in _IGNORED_TAGS:
            yield "" if child.tag == "annotation" else " "
        # A formula may come in TeX beside the same in MathML.
        elif child.tag != "tex-math" or all(other.tag != "math" for other in element[:9]):
            boundary = _BREAK if child.tag in _BLOCKS else " " * (child.tag == "break")
            yield boundary
            yield from _iter_text(child, inline_headings)
            yield boundary
        yield child.tail or ""
