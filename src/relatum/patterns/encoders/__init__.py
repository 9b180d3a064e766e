"""The pattern encoders. Each file here may name some in its `ENCODERS`."""

from relatum.patterns.encoders.base import Encoder, PatternBatch
from relatum.patterns.encoders.gac import GAC
from relatum.patterns.encoders.nocomp import NoComp
from relatum.runtime.plugins import registered

__all__ = ["ENCODERS", "GAC", "Encoder", "NoComp", "PatternBatch"]

ENCODERS: dict[str, type[Encoder]] = registered(__name__, "ENCODERS")
