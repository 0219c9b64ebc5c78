"""Stories in the formats of training and evaluation tools."""

from tomworld.exporters.formats import FORMATS
from tomworld.exporters.run import export

__all__ = ["FORMATS", "export"]
