"""The torch network, its weight files, its evaluator and its export to ONNX."""
