"""A belief story's questions, their exact answers and their certificates."""

from tomworld.domains.belief.questions.builder import (
    ask,
    certified_questions,
    fair_questions,
    question_about,
)

__all__ = ["ask", "certified_questions", "fair_questions", "question_about"]
