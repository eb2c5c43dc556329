"""The HTML report, in a browser."""

import os
import random

import pytest

import spacy_sasake
from spacy_sasake.survey.options import COUNT_DESCRIPTIONS
from spacy_sasake.survey.query import Query
from tests.conftest import ABSTRACT, run_python
from tests.survey.test_topics import build_result, save_results

MARKUP = "</noscript></script><img src=x onerror=alert(1)><!-- \"'&amp;"


def build_paper_result(n, year, *phrases):
    title = f"Study {n} of {phrases[0]}"
    line = build_result(*phrases, id=f"p{n}", title=title, year=year, doi=f"10.1000/{n}")
    line["text"] = f"{title}. On {' and '.join(phrases)}" + (", by Erdős." if n % 10 == 0 else ".")
    for phrase in line["keyphrases"]:
        start = line["text"].rindex(phrase["text"])
        phrase["mentions"] = [[start, start + len(phrase["text"])]]
    return line


def build_collection():
    """Ten papers a year from 2015 to 2020, of which 0, 2, 4… are on deep learning."""
    fields = [("deep learning", "data set"), ("kernel method", "margin")]
    papers = [
        build_paper_result(n, 2015 + n // 10, *fields[n % 10 >= n // 10 * 2]) for n in range(60)
    ]
    return [
        *papers,
        build_paper_result(61, None, "dataset", "margin"),
        {**papers[-1], "id": "copy"},
    ]


def get_filter_summary(page):
    return page.inner_text("#filter-summary")


def list_paper_ids(page):
    return page.locator("#paper-list > article").evaluate_all("a => a.map(a => a.dataset.id)")


def get_bar_counts(page, name="topic-list", column=0):
    rows = page.locator(f"#{name} [data-topic]").evaluate_all(
        """(rows, column) => rows.map(({ firstChild, lastChild }) =>
            [firstChild.firstChild.data, Number(lastChild.children[column].textContent)])""",
        column,
    )
    return dict(rows)


def test_search_filters_papers_and_topics(open_report):
    page = open_report(build_collection())
    assert "1 duplicate not counted" in page.inner_text("header")
    assert get_filter_summary(page) == "61 papers"
    for query, paper_count in {
        "ERDOS": 6,
        "erdős deep-learning": 5,
        "dataset": 1,
        '"study 5 of"': 1,
        "10.1000/61": 1,
        "mark": 0,
    }.items():
        page.fill("#search", query)
        assert get_filter_summary(page).startswith(f"{paper_count} paper"), query
        assert page.locator("#paper-list > article").count() == min(paper_count, 20)
    page.fill("#search", "margin")
    assert get_bar_counts(page) == {"margin": 31, "kernel method": 30, "data set": 1}
    page.click("#reset")
    assert (get_filter_summary(page), page.input_value("#search")) == ("61 papers", "")


def test_selecting_topic_shows_papers_and_chart(open_report):
    page = open_report(build_collection())
    page.click("[data-trend=rising]")
    assert get_bar_counts(page) == {"data set": 31, "deep learning": 30}
    page.click("#topic-list >> text=deep learning")
    assert get_filter_summary(page) == "30 papers on deep learning"
    assert "rising" in page.inner_text("#trend")
    assert get_bar_counts(page, "neighbours") == {"data set": 30}
    curve = page.get_by_role("img", name="Share of each year").locator("title")
    assert curve.all_text_contents() == [f"{2015 + n}: {2 * n} of 10 papers" for n in range(6)]
    page.click("#show-more")
    assert (
        page.locator("#paper-list > article > .text mark.selected").all_text_contents()
        == ["deep learning"] * 30
    )
    assert not page.is_visible("#show-more")
    page.click("#paper-list >> text=1 duplicate, not counted")
    assert page.is_visible("#paper-list >> text=copy")

    page.click("#paper-list button:has-text('data set') >> nth=0")
    assert get_filter_summary(page) == "31 papers on data set"
    assert page.inner_text("#variants") == "Also written dataset"
    page.click("#map g:has-text('margin') circle")
    assert get_filter_summary(page) == "31 papers on margin"
    page.click("#map g:has-text('margin') circle")
    assert get_filter_summary(page) == "61 papers"


def test_year_range_filters_papers(open_report):
    page = open_report(build_collection())
    page.select_option("#from", "2019")
    assert get_filter_summary(page) == "20 papers from 2019 to 2020"
    assert get_bar_counts(page) == {
        "deep learning": 18,
        "data set": 18,
        "kernel method": 2,
        "margin": 2,
    }
    page.select_option("#to", "2016")
    assert get_filter_summary(page) == "10 papers from 2016"
    page.click("#topic-list >> text=deep learning")
    page.click("#charts [data-year='2018'] >> nth=0")
    assert get_filter_summary(page) == "6 papers on deep learning from 2018"


def test_map_colours_clusters(open_report):
    page = open_report(build_collection())
    colours = {
        node.locator("text").text_content(): node.locator("circle").evaluate(
            "c => getComputedStyle(c).fill"
        )
        for node in page.locator("#map [data-topic]").all()
    }
    assert (
        colours["deep learning"]
        == colours["data set"]
        != colours["margin"]
        == colours["kernel method"]
    )


def test_supports_keyboard_navigation(open_report):
    page = open_report(build_collection())

    def press_keys(*keys):
        for key in keys:
            page.keyboard.press(key)

    press_keys("/", *"study")
    # The years, reset, the skip link, three trend filters, two counts, and then the list.
    press_keys(*["Tab"] * 10, "ArrowDown", "Enter")
    second = list(get_bar_counts(page))[1]
    assert f"on {second} matching “study”" in get_filter_summary(page)
    assert page.evaluate("document.activeElement.textContent").startswith(second)
    press_keys("Escape")
    assert get_filter_summary(page) == "61 papers matching “study”"
    press_keys(*["Tab"] * 4)  # past the three zoom buttons
    summaries = set()
    for key in ("ArrowLeft", "ArrowUp", "ArrowRight", "ArrowDown"):
        press_keys(key, "Enter")
        assert page.evaluate("document.activeElement.matches('#map [aria-pressed=true]')")
        summaries.add(get_filter_summary(page))
        press_keys("Escape")
    assert len(summaries) > 1


def test_escapes_user_text_and_fits_mobile_viewport(open_report):
    lines = [build_paper_result(n, 2020 + n, MARKUP, "x" * 200) | {"id": MARKUP} for n in range(2)]
    lines[0] |= {"author_keywords": [MARKUP], "related_keyphrases": [{"text": MARKUP, "score": 1}]}
    lines[0]["doi"] += '"onclick=alert(1)'
    page = open_report(lines, viewport={"width": 360, "height": 700})
    page.fill("#search", "onerror=alert &amp;")
    page.click("#topic-list button >> nth=0")
    assert get_filter_summary(page).startswith(f"2 papers on {MARKUP}")
    assert page.text_content("article h3") == f"Study 0 of {MARKUP}"
    assert page.text_content("article mark") == MARKUP
    assert page.text_content("article").count(f": {MARKUP}") == 2
    assert page.locator("img, [onclick], [onerror]").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_hides_charts_for_single_undated_paper(open_report):
    page = open_report(
        [{"abstract": ABSTRACT}], command=("extract", "--component", "semantic_rank")
    )
    assert page.inner_text("h1") == "Keyphrases of 1 paper"
    assert page.inner_text("article .text").split() == ABSTRACT.split()
    assert not any(map(page.is_visible, ("#years", "#network", "#trend-filter", "#charts svg")))
    page.click("#topic-list >> text=/^anomaly detection$/i")
    assert "anomaly detection" in page.locator("mark.selected").all_inner_texts()


def test_shows_all_papers_without_javascript(open_report):
    page = open_report(build_collection(), java_script_enabled=False)
    assert page.locator("article:visible").count() == 62
    assert page.locator("mark:visible").count() == 124


def test_output_is_independent_of_hash_seed(tmp_path):
    lines = [
        build_paper_result(n, 2000 + n % 7, *(f"topic {n % m}" for m in (5, 11, 17)))
        for n in range(90)
    ]
    save_results(tmp_path / "in.jsonl", lines)
    code = """
from spacy_sasake import cli
for kind in ("html", "csv", "vosviewer", "graphml"):
    assert cli.run_cli(["topics", "in.jsonl", "--format", kind]) == 0
"""
    one, other = (
        run_python("-c", code, cwd=tmp_path, env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    )
    assert "topic 16" in one
    assert one == other


def test_search_matches_words_authors_and_dois(open_report):
    titles = ["AI for Alzheimer’s", "Training in Alzheimer's care", "Fog maintains AI-based rain"]
    lines = [build_result("care", id=f"p{n}", title=t, text=t) for n, t in enumerate(titles)]
    lines[0] |= {"authors": ["O’Neil, Zoë"], "doi": "10.1016/S0140(20)1", "venue": "Fog Letters"}
    lines[1] |= {"authors": ["Yang Z."], "doi": "10.1016/S0140(20)12"}
    page = open_report(lines)
    for query, expected in {
        "AI": [0, 2],
        "fog": [2],
        "training OR rain": [1, 2],
        "Alzheimer's": [0, 1],
        "alzheimer’s NOT care,": [],
        "o'neil": [0],
        '"Zoe O’Neil"': [0],
        "Yang, Z": [1],
        "https://doi.org/10.1016/s0140(20)1": [0],
        "(http://dx.doi.org/10.1016%2FS0140%2820%2912 OR fog)": [1, 2],
        "doi: 10.1016/*": [0, 1],
        "p2": [2],
        # Unfinished queries, as they are while being typed.
        'training OR ("fog maintains': [1, 2],
        ") rain AND NOT": [2],
    }.items():
        page.fill("#search", query)
        assert list_paper_ids(page) == [f"p{n}" for n in expected], query


def test_search_equals_query_option(open_report):
    words = """tumour tumors CNNs CNN analyses analysis series C++ C α-helix alpha R&D naïve naive
        Straße strasse studies study GPS gp fibres fiber e-health model* modelling 深度"""
    generator, words = random.Random(0), words.split()
    texts = [" ".join(generator.sample(words, 3)) for _ in range(18)]
    lines = [build_result("x", id=f"p{n}", text=f"x. {text}") for n, text in enumerate(texts)]
    templates = ["{} OR {} {}", "({} or {}) AND NOT {}", '"{} {}" OR {}']
    queries = [*words, *(t.format(*generator.sample(words, 3)) for t in templates * 8)]
    page = open_report(lines)
    actual = page.evaluate(
        """(queries) => queries.map((value) => {
            const input = Object.assign(document.getElementById("search"), { value });
            input.dispatchEvent(new Event("input"));
            return [...document.querySelectorAll("article")].map((article) => article.dataset.id);
        })""",
        queries,
    )
    for query, ids in zip(queries, actual, strict=True):
        expected = [line["id"] for line in lines if Query(query).matches_text(line["text"])]
        assert ids == expected, query


def test_trends_equal_those_of_years_option(open_report):
    """Topics peak in different years, and are tested by the exact and the large-sample test."""
    generator = random.Random(0)
    lines = []
    for n in range(400):
        year = 2010 + n % 10
        rates = {
            f"topic {k}": 0.9 ** (k + 1) / (1 + (year - 2010 - k % 10) ** 2) for k in range(24)
        }
        names = [name for name, rate in rates.items() if generator.random() < rate]
        lines.append(build_result("study", *names, id=f"p{n}", year=year))
    page = open_report(lines)
    arrows = []
    for first, last in [(2010, 2019), (2010, 2014), (2014, 2019)]:
        page.select_option("#from", str(first))
        page.select_option("#to", str(last))
        survey = spacy_sasake.topics(lines, years=(first, last))
        expected = {
            t.keyphrase: [t.trend, pytest.approx(t.q_value, abs=1e-6)]
            for t in survey
            if t.q_value is not None
        }
        actual = page.evaluate(
            """[...computeSelection().trends].map(
                ([topic, { trend, q }]) => [data.names[topic], [trend, q]])"""
        )
        assert dict(actual) == expected
        arrows.append(page.locator("#topic-list [data-topic]:has-text('topic 4')").inner_text())
    assert ("▲" in arrows[1], "▼" in arrows[2]) == (True, True)
    page.click("#topic-list >> text=topic 4")
    assert "A falling share, 2014–2019" in page.inner_text("#trend")
    assert page.get_by_role("img", name="Share of each year").locator("circle").count() == 6


def test_shows_both_counts_and_counts_by_either(open_report):
    lines = build_collection()
    for line in lines[:5]:
        line["text"] += " Unlike deep learning."
    page = open_report(lines)
    assert [get_bar_counts(page, column=n)["deep learning"] for n in (0, 1)] == [30, 35]
    assert COUNT_DESCRIPTIONS["mentions"] in page.inner_text("#count-meanings")
    page.click("#topic-list >> text=deep learning")
    assert page.inner_text("#topic-counts") == "Keyphrase: 30 papers · Mention: 35 papers"
    page.click("[data-count=mentions]")
    assert get_filter_summary(page) == "35 papers mentioning deep learning"


def test_shows_leading_authors_venues_and_most_cited(open_report):
    lines = build_collection()
    for n, line in enumerate(lines):
        authors = ["Yang, Z." if n % 3 else "Yang Z", f"Other{n % 2}, A."]
        line |= {"authors": authors, "venue": f"Venue {n % 2}", "citation_count": n}
    page = open_report(lines, command=("topics", "--years", "2017-2019"))
    assert "31 records excluded" in page.inner_text("header")
    page.click("#topic-list >> text=deep learning")
    survey = spacy_sasake.topics(lines, years="2017-2019")
    topic = next(topic for topic in survey if topic.keyphrase == "deep learning")
    most_cited = [(title, count) for _, title, count in topic.most_cited]
    for name, rows in [
        ("authors", topic.authors),
        ("venues", topic.venues),
        ("most-cited", most_cited),
    ]:
        actual = page.locator(f"#{name} button > *").all_text_contents()
        assert actual == [str(value) for row in rows for value in row]
    page.click("#authors >> text=Other1")
    assert get_filter_summary(page) == "9 papers on deep learning by Other1, A."
    page.click("#most-cited button >> nth=0")
    assert list_paper_ids(page) == ["p47"]
