"""Appends one keyword line per phrase to each record of RIS or another tagged format."""

from collections.abc import Iterable, Iterator

from ...readers.detection import Dialect
from ...readers.keywords import parse_keywords, split_keyword_line
from .additions import LINE_END_PATTERN, AdditionsByLine, KeywordAddition, filter_new_phrases

KEYWORD_TAGS = {"RIS": "KW  - ", "PubMed": "OT  - ", "RefWorks": "K1 ", "EndNote": "%K "}


def patch_tagged(
    dialect: Dialect, lines: Iterable[str], additions: AdditionsByLine
) -> Iterator[str]:
    """Yields `lines` with the phrases of `additions` under the keyword tag of `dialect`."""
    record: list[str] = []
    tags: set[str] = set()
    addition = None
    for line_number, line in enumerate(lines, 1):
        tag = _parse_line(dialect, line)[0]
        is_new_record = tag in tags and tag in (dialect.first_tag, "OWN")
        if addition and (line_number in additions or tag == dialect.last_tag or is_new_record):
            yield from _patch_record(dialect, record, addition)
            addition = None
        if line_number in additions:
            record, tags, addition = [], set(), additions[line_number][-1]
        if addition:
            record.append(line)
            tags.add(tag)
        else:
            yield line
    if addition:
        yield from _patch_record(dialect, record, addition)


def _parse_line(dialect: Dialect, line: str) -> tuple[str, str]:
    """Returns the tag, which is empty on a continuation line, and the text."""
    match = dialect.line_pattern.match(line.replace("\ufeff", "").rstrip("\r\n"))
    return (match[1], match[2]) if match else ("", line)


def _patch_record(dialect: Dialect, record: list[str], addition: KeywordAddition) -> list[str]:
    prefix = KEYWORD_TAGS[dialect.name]
    existing, current = [], ""
    for line in record:
        tag, text = _parse_line(dialect, line)
        if (current := tag or current) == prefix[:2] and (text := text.strip("`\ufeff \t\r\n")):
            existing.append(text)
    keywords = parse_keywords(existing)
    is_list = len(existing) == 1 and parse_keywords(split_keyword_line(existing[0])) != keywords
    phrases = filter_new_phrases(addition.phrases, [*addition.existing_keywords, *keywords])
    # A sole line is read as a list, so it cannot contain a separator.
    if not existing and len(phrases) == 1:
        phrases = [" ".join(map(str.strip, split_keyword_line(phrases[0])))]
    # The empty tag keeps a sole line a list for our reader. Reference managers ignore it.
    if phrases and is_list and dialect.name != "PubMed":
        phrases.insert(0, "")
    line_end = match[0] if (match := LINE_END_PATTERN.search(record[0])) else "\n"
    end = max(n for n, line in enumerate(record, 1) if line.strip("`\ufeff \t\r\n"))
    has_line_end = LINE_END_PATTERN.search(record[end - 1])
    added = [prefix + p + line_end if has_line_end else line_end + prefix + p for p in phrases]
    return record[:end] + added + record[end:]
