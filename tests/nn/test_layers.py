"""The structured layers, against enumeration and the papers' equations."""

from itertools import pairwise, product

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_sasake.analyser.trees import decode_trees
from spacy_sasake.nn.bilstm import BiLSTM
from spacy_sasake.nn.crf import CRF
from spacy_sasake.nn.graph_attention import GraphAttentionLayer
from spacy_sasake.nn.sequence_packing import build_pair_mask
from spacy_sasake.nn.torch_backend import run_inference
from spacy_sasake.nn.transformer import TransformerLayer
from spacy_sasake.runtime.inputs import Edges
from spacy_sasake.runtime.sequence_packing import PackedSequences, split_into_chunks
from spacy_sasake.runtime.tag_schemes import TAG_SCHEMES
from spacy_sasake.tagger.lattice import Lattice

seeds = st.integers(0, 10_000)


def enumerate_paths(transitions, emissions):
    """Returns every tag sequence, and a tensor of their log probabilities."""
    paths = torch.tensor(list(product(range(emissions.shape[1]), repeat=len(emissions))))
    with_edges = torch.nn.functional.pad(paths, (1, 1), value=-1)
    totals = transitions[with_edges[:, :-1], with_edges[:, 1:]].sum(1)
    totals = totals + emissions[torch.arange(len(emissions)), paths].sum(1)
    return list(map(tuple, paths.tolist())), totals.log_softmax(0)


def decode_path_spans(path, scheme):
    if scheme == "KP/NKP":
        edges = np.flatnonzero(np.diff([0, *path, 0])).tolist()
        return list(zip(edges[::2], edges[1::2], strict=True))
    starts = [i for i, tag in enumerate(path) if tag in (1, 2)]
    return list(zip(starts, [i + 1 for i, tag in enumerate(path) if tag in (1, 4)], strict=False))


@pytest.mark.parametrize("scheme", TAG_SCHEMES)
@given(seed=seeds, lengths=st.lists(st.integers(1, 128), min_size=1, max_size=4))
def test_tag_probabilities_sum_to_one_for_extreme_emissions(scheme, seed, lengths):
    crf = CRF(scheme=scheme, learned=True)
    emissions = np.random.default_rng(seed).normal(0, 500, (sum(lengths), crf.n_tags))
    lattice = Lattice(
        emissions, crf.compute_transitions().detach().numpy(), np.array(lengths), crf.scheme
    )
    assert lattice.compute_tag_probabilities().sum(1) == pytest.approx(1)


@pytest.mark.parametrize("scheme", TAG_SCHEMES)
@settings(max_examples=12)
@given(seed=seeds, lengths=st.lists(st.integers(1, 5), min_size=1, max_size=3))
def test_crf_matches_enumeration(scheme, seed, lengths):
    torch.manual_seed(seed)
    crf = CRF(scheme=scheme, learned=True)
    crf.weights.data.normal_()
    emissions, transitions = (
        torch.randn(sum(lengths), crf.n_tags),
        crf.compute_transitions().detach(),
    )
    lattice = Lattice(emissions.numpy(), transitions.numpy(), np.array(lengths), crf.scheme)
    scores = [tensor.clone().requires_grad_() for tensor in (emissions, transitions)]
    best_tags, best_spans, loss = [], [], 0
    for index, length in enumerate(lengths):
        offset = sum(lengths[:index])
        paths, log_probabilities = enumerate_paths(scores[1], scores[0][offset : offset + length])
        probabilities = log_probabilities.exp().tolist()
        best = paths[log_probabilities.argmax()]
        loss -= log_probabilities.max()
        best_tags += best
        best_spans += [
            (offset + start, offset + end) for start, end in decode_path_spans(best, scheme)
        ]

        actual = 1 - lattice.compute_tag_probabilities()[offset : offset + length, 0]
        assert actual == pytest.approx(probabilities @ (np.array(paths) > 0), abs=1e-4)

        spans = {(i, j): 0.0 for j in range(length + 1) for i in range(j)}
        for path, probability in zip(paths, probabilities, strict=True):
            for span in decode_path_spans(path, scheme) if probability else ():
                spans[span] += probability
        actual = lattice.compute_span_log_probabilities(*(np.array(list(spans)).T + offset))
        assert np.exp(actual) == pytest.approx(list(spans.values()), abs=1e-4)
    assert list(zip(*lattice.decode_spans(), strict=True)) == best_spans
    assert crf.scheme.encode_spans(*lattice.decode_spans(), sum(lengths)).tolist() == best_tags
    value, *gradients = lattice.compute_loss(np.array(best_tags))
    assert value == pytest.approx(loss.item(), abs=1e-4)
    for actual, expected in zip(gradients, torch.autograd.grad(loss, scores), strict=True):
        assert actual == pytest.approx(expected.numpy(), abs=1e-4)


@given(seed=seeds, triples=st.lists(st.tuples(*[st.integers(0, 4)] * 3), max_size=8))
def test_graph_attention_matches_equations_6_to_11(seed, triples):
    torch.manual_seed(seed)
    layer = GraphAttentionLayer(
        width=4, edge_width=4, hidden_width=8, n_heads=2, n_types=5, dropout=0
    )
    nodes = torch.randn(6, 4, requires_grad=True)  # the last has no edge
    output = layer(nodes, Edges(*torch.tensor(triples, dtype=torch.long).view(-1, 3).T))

    attended = torch.zeros(6, 4)
    for node in range(6):
        received = []
        for head, kind, tail in triples:
            g = (
                layer.as_head(nodes[head]) + layer.types.weight[kind] + layer.as_tail(nodes[tail])
            ).relu()
            received += [g[:4]] * (head == node) + [g[4:]] * (tail == node)
        for part in (slice(0, 2), slice(2, 4)) if received else ():
            keys, values = layer.key_value(torch.stack(received)).chunk(2, 1)
            weights = (keys[:, part] @ layer.query(nodes[node])[part] / 2**0.5).softmax(0)
            attended[node, part] = weights @ values[:, part]
    assert torch.allclose(output, layer.rest(nodes, attended), atol=1e-4)
    output.square().sum().backward()
    assert nodes.grad.isfinite().all()


@given(seed=seeds, lengths=st.lists(st.integers(1, 90), min_size=1, max_size=12))
def test_bilstm_encodes_sequences_independently(seed, lengths):
    torch.manual_seed(seed)
    layer = BiLSTM(input_width=3, width=4)
    rows = torch.randn(sum(lengths), 3)
    forward, backward = layer.layers[0]
    expected = [
        torch.cat([forward(part)[0], backward(part.flip(0))[0].flip(0)], 1)
        for part in rows.split(lengths)
    ]
    actual = run_inference(layer, "forward", rows, PackedSequences.from_lengths(np.array(lengths)))
    assert actual == pytest.approx(torch.cat(expected).detach().numpy(), abs=1e-5)


@given(seed=seeds, lengths=st.lists(st.integers(1, 30), min_size=1, max_size=8))
def test_attention_stays_within_each_sequence(seed, lengths):
    torch.manual_seed(seed)
    layer = TransformerLayer(width=4, hidden_width=8, n_heads=2, dropout=0)

    def encode_rows(rows, lengths):
        return run_inference(
            layer, "forward", rows, PackedSequences.from_lengths(np.array(lengths))
        )

    rows = torch.randn(sum(lengths), 4)
    expected = np.concatenate([encode_rows(part, [len(part)]) for part in rows.split(lengths)])
    assert encode_rows(rows, lengths) == pytest.approx(expected, abs=1e-4)


@given(lengths=st.lists(st.integers(1, 5000), min_size=1, max_size=12))
def test_chunks_cover_every_sequence_once(lengths):
    actual = list(split_into_chunks(np.array(lengths)))
    assert [length for chunk in actual for length in chunk.lengths] == lengths
    assert [chunk.rows.start for chunk in actual] == [
        0,
        *(chunk.rows.stop for chunk in actual[:-1]),
    ]
    assert all(chunk.rows.stop - chunk.rows.start == chunk.lengths.sum() for chunk in actual)


@given(seed=seeds, lengths=st.lists(st.integers(1, 12), min_size=1, max_size=5))
def test_decode_trees_returns_one_tree_per_sentence(seed, lengths):
    packing = PackedSequences.from_lengths(np.array(lengths))
    mask = build_pair_mask(PackedSequences(*map(torch.as_tensor, packing))).numpy()
    heads = decode_trees(np.random.default_rng(seed).normal(size=mask.shape) + mask, packing)
    for _ in range(4):
        heads = heads[heads]
    for start, end in pairwise(np.cumsum([0, *lengths])):
        (root,) = set(heads[start:end])
        assert start <= root < end
