"""Stories for tests: any that the rules allow, with no regard for fairness."""

import json
from pathlib import Path

from hypothesis import strategies as st

from tests.reference import Reference, Refused, secrets_of

PEOPLE = ["Anne", "Beth", "Carl", "Dina", "Emil"]
ROOMS = ["kitchen", "pantry"]
OBJECTS = ["apple", "key"]
CONTAINERS = ["box", "basket", "crate", "table"]
STATES = ["peeled", "salted"]
TOPICS = ["the rent", "the fair"]

FIELDS = {
    "enter": ["person", "room"],
    "leave": ["person"],
    "place": ["object", "room", "container?"],
    "move": ["person", "object", "container"],
    "carry": ["person", "object", "room"],
    "change": ["person", "object", "state", "visible"],
    "look": ["person", "container"],
    "chat": ["person", "topic", "to?"],
    "tell": ["person", "object", "to?"],
}
VALUES = {
    "person": PEOPLE,
    "to": PEOPLE,
    "room": [ROOMS[0], *ROOMS],
    "object": [OBJECTS[0], OBJECTS[0], *OBJECTS],
    "container": CONTAINERS,
    "state": STATES,
    "visible": [True, False],
    "topic": TOPICS,
}


def cases(name):
    lines = (Path(__file__).parent / "cases" / f"{name}.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]


def any_action(random, people=PEOPLE):
    """Well formed, and often not allowed."""
    name = random.choice([*FIELDS, "enter", "move", "move", "tell", "tell"])
    fields = [f.rstrip("?") for f in FIELDS[name] if not f.endswith("?") or random.random() < 0.6]
    if name == "tell":
        fields.append(random.choice(["container", "container", "room", "state"]))
    values = VALUES | {"person": people, "to": people}
    action = {"action": name} | {field: random.choice(values[field]) for field in fields}
    for modifier in ("distracted", "peeking"):
        if name not in ("enter", "leave", "carry") and random.random() < 0.2:
            action[modifier] = random.sample(people, random.choice([1, 1, 2]))
    while (secrets := secrets_of(action)) and random.random() < 0.6:
        path = [random.choice(people), *random.choice(secrets)]
        action["noticed"] = [*action.get("noticed", []), *[path] * (path not in secrets)]
    return action


def is_allowed(story):
    try:
        Reference(story, 0)
    except Refused:
        return False
    return True


def random_story(random, length=14):
    """The reference decides what is allowed, so that the engine has no say in its own test."""
    opened = random.choice([[], ["table"], ["table", "basket"]])
    story = {"open_containers": opened, "actions": []}
    people = PEOPLE[: random.choice([3, 3, 4, 5])]
    while len(story["actions"]) < length:
        longer = story | {"actions": [*story["actions"], any_action(random, people)]}
        story = longer if is_allowed(longer) else story
    return story


randoms = st.randoms(use_true_random=True)
stories = st.builds(random_story, randoms, st.integers(4, 18))

MATTERS = [
    *[(fact, thing, None) for fact in ("container", "room") for thing in OBJECTS],
    *[("whereabouts", person, None) for person in PEOPLE],
    *[("state", thing, state) for thing in OBJECTS for state in STATES],
    *[("topic", topic, None) for topic in TOPICS],
]

SALLY_ANNE = cases("beliefs")[0]["story"]
