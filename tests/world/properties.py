"""What must hold of belief tracking. Each takes a story as JSON."""

from dataclasses import replace
from itertools import product

from tests.reference import Reference
from tests.stories import MATTERS, any_action, is_allowed
from tomworld.actions import Enter, Noticeable, Story, Tell
from tomworld.actions.parsing import parse_action
from tomworld.domains.belief.questions import ask
from tomworld.world import chains

SECRETS = ("distracted", "peeking", "noticed")


def beliefs(story, chain):
    return [story.view(chain).answer(*matter) for matter in MATTERS]


def agrees_with_the_reference(data, random=None):
    story, reference = Story.from_dict(data), Reference(data, 4)
    asked = {(q.chain, q.fact, q.subject, q.state): q for q in ask(story, 4) if q.fact != "memory"}
    options = {"container": story.scene.containers, "room": reference.rooms}
    options["whereabouts"] = reference.rooms
    for chain, matter in product(chains(sorted(reference.people), 4), MATTERS):
        expected = reference.answer(chain, *matter)
        if matter[0] == "topic" and matter[1] not in reference.topics:
            expected = None
        if len(options.get(matter[0], "yn")) < 2:
            expected = None
        question = asked.get((chain, *matter))
        assert (question and question.answer) == expected, (chain, matter)


def what_they_see(story, person):
    """For each step, the action if they perceive it, and then their surroundings."""
    seen = []
    for step in story.steps:
        event, scene, room = step.events[0], step.scene, step.scene.people.get(person)
        if person in event.perceivers:
            action = step.action.to_dict()
            shows = [step.scene.contents(action.get("container"))] if "container" in action else []
            thing = [action.get("object"), *(shows[0] if action["action"] == "look" else ())]
            states = [s for s, visible in scene.states.items() if visible and s[0] in thing]
            where = [scene.place(t) for t in thing] if action["action"] != "tell" else []
            action = {k: v for k, v in action.items() if k not in SECRETS}
            action["noticed"] = sorted(path for path in event.noticed if path[0] == person)
            action["peekers"] = sorted(
                {p for path in action["noticed"] for p in path} - event.audience
            )
            home = scene.containers.get(action.get("container"))
            there = step.before.scene.people.get(action.get("person"))
            seen.append((action, event.audience, where, sorted(states), home, there))
        if room:
            sight = [(s.object, s.belief.place, s.states) for s in scene.in_sight(room).shown]
            surroundings = (room, scene.rooms[room], sorted(sight))
            if not seen or seen[-1] != surroundings:
                seen.append(surroundings)
    return seen


def nobody_reads_minds(data, random):
    """Returns how many pairs of stories looked the same to someone."""
    story, compared = Story.from_dict(data), 0
    for _ in range(15):
        actions, index = list(data["actions"]), random.randrange(len(data["actions"]))
        actions[index : index + random.randint(0, 1)] = [any_action(random)]
        if not is_allowed(data | {"actions": actions}):
            continue
        other = Story.from_dict(data | {"actions": actions})
        for person in story.scene.people:
            if what_they_see(story, person) == what_they_see(other, person):
                compared += 1
                for chain in chains(list(story.scene.people), 3):
                    if chain[:1] == (person,):
                        assert beliefs(story, chain) == beliefs(other, chain), chain
    return compared


def who_perceives_everything_is_right(data, random=None):
    """A watcher is added, who follows what is carried, and peeks at whatever is out of sight."""
    story = Story((), data["open_containers"])
    for item in data["actions"]:
        plain = story.then(parse_action(item))
        if isinstance(plain.action, Tell) and not plain.action.held_by(story.view()):
            continue
        if isinstance(plain.action, Noticeable) and "Wanda" not in plain.events[0].audience:
            story = story.then(replace(plain.action, peeking=(*plain.action.peeking, "Wanda")))
        else:
            story = plain
        if item["action"] == "carry" and story.scene.people.get("Wanda") != item["room"]:
            story = story.then(Enter("Wanda", item["room"]))
        for matter in MATTERS:
            if matter[0] != "whereabouts":
                assert story.view(["Wanda"]).answer(*matter) == story.view().answer(*matter), matter
