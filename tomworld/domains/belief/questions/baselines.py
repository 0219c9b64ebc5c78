"""Ways to answer a belief question that skip some of the reasoning."""

from collections.abc import Iterator

from tomworld.actions import Story
from tomworld.domains.belief.facts import fact_of
from tomworld.puzzles.question import YES_NO, Question
from tomworld.world import Claimed, Event, Shown


def latest_perceived(story: Story, question: Question) -> str | None:
    """The latest option that everyone asked about perceived, whatever the others made of that."""
    people = set(question.chain)
    seen = [option for option, event in _placings(story, question) if people <= event.perceivers]
    return seen[-1] if seen else None


def shorter_chain_guesses(story: Story, question: Question) -> dict[str, str | None]:
    """What each shortcut answers, the most tempting first."""
    if not (chain := question.chain) or not (fact := fact_of(question)):
        return {}
    shorter = {} if question.options == YES_NO else {"true place": chain[:0]}
    if len(chain) > 1:
        shorter |= {"last person's belief": chain[-1:], "first person's belief": chain[:1]}
    return {name: fact.answer(story, people) for name, people in shorter.items()}


def blind_features(story: Story, question: Question) -> dict[str, dict[str, float]]:
    """For each option, how many people there were when the object was put or said to be there."""
    placings = list(_placings(story, question))
    events = [step.events[0] for step in story.steps if step.action.kinds]
    shared = {
        "people": len(story.scene.people),
        "least audience": min((len(event.audience) for event in events), default=0),
        "last audience": len(events[-1].audience) if events else 0,
    }
    features: dict[str, dict[str, float]] = {option: dict(shared) for option in question.options}
    for place, (option, event) in enumerate(placings):
        features[option] |= {
            "placings since": len(placings) - place,
            "audience": len(event.audience),
            "audience below the largest": max(len(e.audience) for _, e in placings)
            - len(event.audience),
            "perceivers": len(event.perceivers),
            "peekers": len(event.perceivers - event.audience),
            "noticings": len(event.noticed),
            "is claimed": event.speaker is not None,
        }
    return features


def _placings(story: Story, question: Question) -> Iterator[tuple[str, Event]]:
    """Each time that an action shows or claims the subject to be at one of the options."""
    for step in story.steps:
        for percept in step.events[0].percepts:
            if isinstance(percept, Shown | Claimed) and percept.object == question.subject:
                for option in set(question.options).intersection(percept.belief.place[:2]):
                    yield option, step.events[0]
