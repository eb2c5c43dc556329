"""The report's map, lists, address, exports and print layout, in a browser."""

import csv
import io
from itertools import combinations

import pypdfium2
import pytest

from spacy_sasake.readers.reading import read_inputs
from tests.survey.test_report import (
    MARKUP,
    build_collection,
    build_paper_result,
    get_filter_summary,
    list_paper_ids,
)
from tests.survey.test_topics import build_result

PHONE = {"width": 360, "height": 700}


def build_large_collection():
    """Returns 150 papers on 150 topics, each of which has three papers."""
    names = [f"research topic {n}" for n in range(150)]
    return [
        build_paper_result(n, 2000 + n % 5, *(names[(n + step) % 150] for step in (0, 1, 7)))
        for n in range(150)
    ]


def list_visible_labels(page):
    """Returns the left, top, right and bottom of each map label that is not hidden."""
    return page.locator("#map text:not(.overlapped)").evaluate_all(
        """labels => labels.map(label => label.getBoundingClientRect())
            .map(({ left, top, right, bottom }) => [left, top + 1, right, bottom - 1])"""
    )


def locate_circle(page, topic=0):
    box = page.locator(f"#map [data-topic='{topic}'] circle").bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def download_export(page, extension):
    with page.expect_download() as download:
        page.click(f"[data-export={extension}]")
    assert download.value.suggested_filename == f"papers.{extension}"
    return download.value.path().read_bytes()


def test_map_draws_every_topic_and_zooms_and_pans(open_report):
    page = open_report(build_large_collection(), viewport=PHONE)
    assert page.locator("#map circle:visible").count() == 80
    labels = list_visible_labels(page)
    assert 15 < len(labels) < 80
    for one, other in combinations(labels, 2):
        assert any(one[n + 2] <= other[n] or other[n + 2] <= one[n] for n in (0, 1))
    page.get_by_label("Zoom in").click(click_count=3)
    assert len(list_visible_labels(page)) == 80

    page.click("text=Fit")
    page.locator("#map").scroll_into_view_if_needed()
    x, y = locate_circle(page)
    other = locate_circle(page, 1)
    page.mouse.move(x, y)
    page.keyboard.down("Control")
    page.mouse.wheel(0, -100)
    page.keyboard.up("Control")
    page.wait_for_selector("#map.zoomed")
    assert locate_circle(page) == pytest.approx((x, y), abs=1)
    assert locate_circle(page, 1) != pytest.approx(other, abs=1)
    # A drag towards the nearer edge stays within the layout's bounds.
    shift = 12 if x > PHONE["width"] / 2 else -12
    page.mouse.down()
    page.mouse.move(x + shift, y)
    page.mouse.up()
    assert locate_circle(page) == pytest.approx((x + shift, y), abs=1)
    assert get_filter_summary(page) == "150 papers"


def test_topic_list_reaches_every_topic_and_keeps_position(open_report):
    page = open_report(build_large_collection())
    rows = page.locator("#topic-list [data-topic]")
    for index in (59, 119):
        rows.nth(index).scroll_into_view_if_needed()
    rows.nth(149).hover()
    box = rows.nth(149).bounding_box()
    rows.nth(149).click()
    assert get_filter_summary(page).startswith("3 papers on")
    assert (rows.count(), rows.nth(149).bounding_box()) == (150, pytest.approx(box, abs=2))


def test_combines_topics_and_keeps_state_in_address(open_report):
    page = open_report(build_collection())
    page.click("#topic-list >> text=data set")
    page.locator("#topic-list").get_by_label("Combine with margin").click()
    summaries = ["61 papers", "31 papers on data set", "1 paper on data set and margin"]
    assert get_filter_summary(page) == summaries[-1]
    page.select_option("#match", "any")
    page.select_option("#from", "2020")
    page.locator("#search").press_sequentially("of")
    summaries += ["61 papers on data set or margin", "10 papers on data set or margin from 2020"]
    assert page.url.endswith("#topic=data+set&topic=margin&query=of&from=2020&match=any")
    page.reload()
    assert get_filter_summary(page) == "10 papers on data set or margin matching “of” from 2020"
    for expected in reversed(summaries):
        page.go_back()
        assert get_filter_summary(page) == expected
    page.goto(f"{page.url}#topic=unknown&topic=margin&from=x&count=constructor&paper=-1")
    assert get_filter_summary(page) == "31 papers on margin"


def test_back_restores_position_in_paper_list(open_report):
    page = open_report(build_collection())
    page.click("#show-more")
    button = page.locator("[data-id=p33] button >> nth=0")
    button.hover()
    top = button.bounding_box()["y"]
    button.click()
    assert get_filter_summary(page) == "30 papers on deep learning"
    page.go_back()
    assert button.bounding_box()["y"] == pytest.approx(top, abs=2)


def test_exports_selected_papers_as_text(open_report, tmp_path):
    lines = build_collection()
    title = f'=1+1, "é" {MARKUP}'
    lines[10] |= {
        "title": title,
        "text": f"{title}. First line\nER  - \nTY  - BOOK",
        "authors": ["@Yang, Z.", "Ng, A."],
        "venue": "-Venue",
        "document_type": "conference-paper",
        "author_keywords": ["a; b", "Data set"],
    }
    page = open_report(lines)
    page.click("#topic-list >> text=deep learning")
    rows = list(csv.DictReader(io.StringIO(download_export(page, "csv").decode("utf-8-sig"))))
    assert len(rows) == 30
    assert rows[0] == {
        "id": "p10",
        "title": f"'{title}",
        "authors": "'@Yang, Z.; Ng, A.",
        "year": "2016",
        "venue": "'-Venue",
        "document_type": "conference-paper",
        "citation_count": "",
        "doi": "10.1000/10",
        "abstract": "First line\nER  - \nTY  - BOOK",
        "author_keywords": "a; b; Data set",
        "keyphrases": "deep learning; data set",
    }
    (path := tmp_path / "papers.ris").write_bytes(download_export(page, "ris"))
    assert f"TI  - {title}\r\n" in path.read_bytes().decode()
    papers = list(read_inputs([str(path)]))
    assert [paper.doi for paper in papers] == [row["doi"] for row in rows]
    assert (papers[0].abstract, papers[0].year) == ("First line ER - TY - BOOK", 2016)
    assert (papers[0].venue, papers[0].document_type) == ("-Venue", "conference-paper")


def test_prints_all_topics_and_selected_papers(open_report):
    page = open_report(build_large_collection()[:45])
    names = page.locator("#topic-list [data-topic] > :first-child").all_text_contents()
    pages = list(pypdfium2.PdfDocument(page.pdf(format="A5")))
    texts = [pdf_page.get_textpage() for pdf_page in pages]
    words = " ".join(" ".join(text.get_text_bounded() for text in texts).split())
    assert all(f"{name} " in words.partition("Map")[0] for name in names)
    assert all(f"Study {n} of" in words for n in range(45))
    for pdf_page, text in zip(pages, texts, strict=True):
        assert all(text.get_rect(n)[2] <= pdf_page.get_width() for n in range(text.count_rects()))


def test_marks_nested_mentions_and_steps_through_them(open_report):
    text = "Title. " + f"A deep neural network model. {'Filler text. ' * 200}" * 3
    line = build_result("deep neural network", "neural network", "network model", title="Title")
    for phrase in line["keyphrases"]:
        starts = [n for n in range(len(text)) if text.startswith(phrase["text"], n)]
        phrase["mentions"] = [[start, start + len(phrase["text"])] for start in starts]
    page = open_report([line | {"text": text}])
    assert page.text_content(".text") == text.removeprefix("Title. ")
    for index, phrase in enumerate(line["keyphrases"]):
        marks = page.locator(f"mark[data-phrase='{index}']").all_text_contents()
        assert "".join(marks) == phrase["text"] * 3
    page.click("#topic-list >> text='neural network'")
    page.click("summary")
    assert page.inner_text("nav small") == "3 mentions"
    for label, expected in [("Previous", 3), ("Next", 1), ("Next", 2)]:
        page.click(f"nav >> text={label}")
        assert page.inner_text("nav small") == f"{expected} of 3"
        assert page.inner_text("mark.current") == "neural network"
        assert 0 < page.locator("mark.current").bounding_box()["y"] < 900
    page.select_option("nav select", "")
    assert page.inner_text("nav small") == "9 mentions"


def test_shows_similar_papers(open_report):
    phrases = [("fog", "latency", "edge"), ("fog", "cost"), ("soil",), ("fog", "edge", "latency")]
    page = open_report([build_paper_result(n, None, *row) for n, row in enumerate(phrases)])
    page.click("[data-id=p0] >> text=Similar papers")
    assert page.locator(".similar button").all_inner_texts() == ["Study 3 of fog", "Study 1 of fog"]
    page.click(".similar button >> nth=0")
    assert list_paper_ids(page) == ["p3"]
    assert page.inner_text(".similar button >> nth=0") == "Study 0 of fog"
    page.click("#close-paper")
    assert len(list_paper_ids(page)) == 4
