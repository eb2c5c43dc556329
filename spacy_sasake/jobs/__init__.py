"""Batch processing of papers: `BatchExtractor`, the worker pool and checkpoints."""
