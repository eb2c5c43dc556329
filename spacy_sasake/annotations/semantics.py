"""`doc._.semantic_graph` and `doc._.semantic_roles`."""

import operator
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from spacy.tokens import Doc, Span, Token
from spacy.util import registry

from . import store

if TYPE_CHECKING:
    import networkx

GRAPH_KEY = "semantic_graph"
ROLES_KEY = "semantic_roles"


class Edge(NamedTuple):
    """A DM dependency between two token indices. The head is the predicate."""

    head: int
    dependent: int
    label: str


class Frame(NamedTuple):
    """A PropBank predicate and its arguments, each labelled with its role."""

    predicate: Token
    arguments: list[Span]


class SemanticGraph(list[Edge]):
    def __init__(self, doc: Doc, edges: Iterable[Edge]) -> None:
        super().__init__(edges)
        self.doc = doc

    def to_networkx(self) -> "networkx.DiGraph[int]":
        """Nodes are token indices with a `text`; edges have a `label`."""
        import networkx

        graph: networkx.DiGraph[int] = networkx.DiGraph()
        graph.add_nodes_from((token.i, {"text": token.text}) for token in self.doc)
        graph.add_edges_from((head, child, {"label": label}) for head, child, label in self)
        return graph


class GraphColumns(NamedTuple):
    """The stored form of a graph, with one entry for each edge."""

    heads: list[int]
    dependents: list[int]
    labels: list[str]


class RoleColumns(NamedTuple):
    """The stored form of the frames: their predicates, then one entry for each argument."""

    predicates: list[int]
    frames: list[int]
    starts: list[int]
    ends: list[int]
    labels: list[str]


def write_columns(doc: Doc, columns: GraphColumns | RoleColumns) -> None:
    name = GRAPH_KEY if isinstance(columns, GraphColumns) else ROLES_KEY
    store.write_group(doc, name, {"columns": list(columns)})


def defer_layer(doc: Doc, name: str, analyser: str) -> None:
    """Records that the `analyser` with this weights ID computes layer `name` on first access."""
    if _read_columns(doc, name) is None:
        store.write_group(doc, name, {"columns": None, "analyser": analyser})


def _read_columns(doc: Doc, name: str) -> Any:
    attrs = store.read_group_attrs(doc, name)
    return attrs["columns"] if attrs and store.has_same_tokens(doc, attrs) else None


def _compute_if_deferred(doc: Doc, name: str) -> None:
    attrs = store.read_group_attrs(doc, name)
    if attrs and "analyser" in attrs and store.has_same_tokens(doc, attrs):
        # An entry point, because this package cannot import the analyser.
        registry.misc.get("spacy_sasake.deferred_layer.v1")(doc, name, attrs["analyser"])


def read_graph_columns(doc: Doc) -> GraphColumns | None:
    return (columns := _read_columns(doc, GRAPH_KEY)) and GraphColumns(*columns)


def read_role_columns(doc: Doc) -> RoleColumns | None:
    return (columns := _read_columns(doc, ROLES_KEY)) and RoleColumns(*columns)


def get_graph(doc: Doc) -> SemanticGraph | None:
    _compute_if_deferred(doc, GRAPH_KEY)
    columns = read_graph_columns(doc)
    return None if columns is None else SemanticGraph(doc, map(Edge, *columns))


def set_graph(doc: Doc, edges: Iterable[tuple[Token | int, Token | int, str]] | None) -> None:
    if edges is None:
        doc.spans.pop(GRAPH_KEY, None)
        return
    columns = GraphColumns([], [], [])
    for head, dependent, label in edges:
        columns.heads.append(_get_word_index(doc, head))
        columns.dependents.append(_get_word_index(doc, dependent))
        columns.labels.append(str(label))
    write_columns(doc, columns)


def get_roles(doc: Doc) -> list[Frame] | None:
    _compute_if_deferred(doc, ROLES_KEY)
    columns = read_role_columns(doc)
    if columns is None:
        return None
    frames = [Frame(doc[predicate], []) for predicate in columns.predicates]
    for frame, start, end, label in zip(*columns[1:], strict=True):
        frames[frame].arguments.append(Span(doc, start, end, label))
    return frames


def set_roles(doc: Doc, frames: Iterable[tuple[Token | int, Iterable[Span]]] | None) -> None:
    if frames is None:
        doc.spans.pop(ROLES_KEY, None)
        return
    columns = RoleColumns([], [], [], [], [])
    for frame, (predicate, arguments) in enumerate(frames):
        columns.predicates.append(_get_word_index(doc, predicate))
        for span in arguments:
            if not (isinstance(span, Span) and span.doc is doc and span.label and len(span)):
                raise ValueError(
                    f"The argument {span!r} must be a Span of this Doc, labelled with its role, "
                    "such as Span(doc, 0, 2, 'ARG0')."
                )
            columns.frames.append(frame)
            columns.starts.append(span.start)
            columns.ends.append(span.end)
            columns.labels.append(span.label_)
    write_columns(doc, columns)


def _get_word_index(doc: Doc, token: Token | int) -> int:
    index = token.i if isinstance(token, Token) else operator.index(token)
    if not 0 <= index < len(doc):
        raise ValueError(f"Token index {index} is outside the Doc, which has {len(doc)} tokens.")
    if doc[index].text.isspace():
        raise ValueError(f"Token {index} is white space, which cannot be annotated.")
    return index
