"""From a pretrained checkpoint to an int8 ONNX graph, and from texts to vectors."""

from askroute.encoder.encoder import Encoder, default_encoder

__all__ = ["Encoder", "default_encoder"]
