"""The rewards of `tomworld.rl.rewards`, at the path that existing trainer configs name."""

from tomworld.rl.rewards import compute_score, reward

__all__ = ["compute_score", "reward"]
