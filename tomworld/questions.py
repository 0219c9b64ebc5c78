"""Evaluation tasks that earlier releases exported import the grader from here."""

from tomworld.grading import grade, read_choice

__all__ = ["grade", "read_choice"]
