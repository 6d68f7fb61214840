"""Bulk work on a Ray cluster, with the results of a local run, in the same order."""

from askroute.cluster.connection import connected
from askroute.cluster.encoding import encoding_on
from askroute.cluster.spreading import Parcel, spread

__all__ = ["Parcel", "connected", "encoding_on", "spread"]
