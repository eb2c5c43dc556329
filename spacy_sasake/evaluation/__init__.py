"""Peers, scores and timings."""
