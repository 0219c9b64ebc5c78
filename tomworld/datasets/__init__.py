"""From one config to a whole data set, in a folder that any interruption leaves resumable."""

from tomworld.datasets.projection import project
from tomworld.datasets.run import Progress, generate

__all__ = ["Progress", "generate", "project"]
