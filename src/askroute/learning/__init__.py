"""Numerics that the parts share: kernel ridge, splits and metrics."""
