"""Writes the topic graph as VOSviewer JSON or GraphML."""

import json
from typing import IO

import networkx as nx

from ..writers.escaping import replace_control_characters


def write_vosviewer(network: "nx.Graph[str]", output: IO[str]) -> None:
    if len(network) < 3:
        raise ValueError(f"VOSviewer needs three topics or more, and there are {len(network)}.")
    ids = {key: index for index, key in enumerate(network, 1)}
    has_years = any("mean_year" in topic for topic in network.nodes.values())
    items = [
        {
            "id": ids[key],
            # VOSviewer Online reads a label as markup, and the desktop program as plain text.
            "label": topic["label"].replace("<", "＜"),
            **{name: topic[name] for name in ("x", "y", "cluster")},
            "weights": {"Occurrences": topic["papers"]},
            **({"scores": {"Avg. pub. year": topic.get("mean_year")}} if has_years else {}),
        }
        for key, topic in network.nodes.items()
    ]
    links = [
        {"source_id": ids[source], "target_id": ids[target], "strength": link["weight"]}
        for source, target, link in network.edges(data=True)
    ]
    output.write(json.dumps({"network": {"items": items, "links": links}}) + "\n")


def write_graphml(network: "nx.Graph[str]", output: IO[str]) -> None:
    output.write('<?xml version="1.0" encoding="utf-8"?>\n')
    for line in nx.generate_graphml(network):
        output.write(replace_control_characters(line) + "\n")
