"""Inference without torch: network inputs, sequence packing and ONNX Runtime sessions."""
