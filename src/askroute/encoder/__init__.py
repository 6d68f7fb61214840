"""From a pretrained checkpoint to an int8 ONNX graph, and from texts to vectors."""

from askroute.encoder.encoder import Encoder, bulk_runner, default_encoder

__all__ = ["Encoder", "bulk_runner", "default_encoder"]
