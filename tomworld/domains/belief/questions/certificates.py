"""Whether a question about an object's place is fair, and how deep it really goes."""

from itertools import combinations

from tomworld.actions import Story
from tomworld.world import Belief, Chain


def is_contested(story: Story, chain: Chain, object: str) -> bool:
    """Whether a reader could argue "B stayed behind, so B must have seen it"."""
    for size in range(1, len(chain)):
        known = story.view(chain[:size]).objects.get(object)
        if known is None or known.witnessed:
            continue
        ascribed = story.view(chain[: size + 1]).objects.get(object)
        is_newer = ascribed is None or (
            known.source > ascribed.source and known.place != ascribed.place
        )
        if is_newer and _was_thought_present(story, chain[:size], chain[size], object, known):
            return True
    return False


def is_state_contested(story: Story, chain: Chain, object: str, state: str) -> bool:
    """The same argument about a change. The flag is for places only, but generators avoid this."""
    fact = object, state
    for size in range(1, len(chain)):
        prefix = chain[:size]
        if fact in story.view(prefix).states and fact not in story.view(chain[: size + 1]).states:
            change = story
            while fact in change.before.scene.states:
                change = change.before
            room = change.scene.objects[object].place.room
            was_missed = fact not in change.view(prefix).states
            return was_missed and change.view(prefix).people.get(chain[size]) == room
    return False


def is_whereabouts_contested(story: Story, chain: Chain, person: str) -> bool:
    """The same argument about someone who has walked out."""
    for size in range(1, len(chain)):
        prefix, room = chain[:size], story.view(chain[: size + 1]).people.get(person)
        if room in (None, story.view(prefix).people.get(person), story.scene.people[person]):
            continue
        walk = story
        while walk.before.scene.people.get(person) != room:
            walk = walk.before
        if walk.view(prefix).people.get(chain[size]) == room:
            return True
    return False


def _was_thought_present(
    story: Story, prefix: Chain, person: str, object: str, known: Belief
) -> bool:
    after = story.at(known.move)
    # A carry happens in the room that is left; a first placing in the room where it ends.
    room = (after.before.scene.objects.get(object) or after.scene.objects[object]).place.room
    return any(moment.view(prefix).people.get(person) == room for moment in (after.before, after))


def effective_order(story: Story, chain: Chain, object: str) -> int:
    """The number of distinct actions behind the answers of the chain's non-empty prefixes."""
    sources = set()
    for size in range(1, len(chain) + 1):
        belief = story.view(chain[:size]).objects.get(object)
        sources.add(belief.source if belief and belief.place.container else None)
    return len(sources)


def is_shortcut_free(story: Story, chain: Chain, object: str) -> bool:
    """Whether every chain made by dropping people has a definite answer, and another one."""
    answer = story.view(chain).answer("container", object)
    for size in range(len(chain)):
        for shorter in combinations(chain, size):
            if story.view(shorter).answer("container", object) in (None, answer):
                return False
    return True
