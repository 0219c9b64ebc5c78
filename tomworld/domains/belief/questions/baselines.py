"""Ways to answer a belief question that skip some of the reasoning."""

from tomworld.actions import Story
from tomworld.puzzles.question import YES_NO, Question


def guesses(story: Story, question: Question) -> dict[str, str | None]:
    """What each shortcut answers, the most tempting first."""
    if not question.is_belief:
        return {}
    chain = question.chain
    shorter = {} if question.options == YES_NO else {"true place": chain[:0]}
    if len(chain) > 1:
        shorter |= {"last person's belief": chain[-1:], "first person's belief": chain[:1]}
    asked = question.fact, question.subject, question.state
    return {name: story.view(people).answer(*asked) for name, people in shorter.items()}
