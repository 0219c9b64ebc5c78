"""Counts, baselines and measures of novelty for a set of records."""
