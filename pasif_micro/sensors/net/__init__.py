"""The convolutional network: trained in PyTorch, run in ONNX Runtime."""
