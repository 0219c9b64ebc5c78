"""Belief stories: who thinks what, after people come, go, move things and talk."""
