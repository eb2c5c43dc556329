"""The torch modules. Imported only to train, to export, or to run without an ONNX graph."""
