"""Checks that a passage tells what happened, and nothing more."""
