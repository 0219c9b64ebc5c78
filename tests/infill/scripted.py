"""A narrator and a judge that follow a script, for testing logic and faults."""

import re

from tomworld.actions import Chat, Enter, Leave, Move, Story, Tell
from tomworld.domains.belief.steps import names_of, steps_of
from tomworld.infill.brief import brief_for
from tomworld.infill.pipeline import narrate
from tomworld.models import Reply
from tomworld.puzzles.record import Record

STORY = Story(
    [
        Enter("Anne", "kitchen"),
        Enter("Beth", "kitchen"),
        Move("Anne", "apple", "wooden box"),
        Leave("Beth"),
        Move("Anne", "apple", "tin crate", peeking=("Cy",)),
        Tell("Anne", "apple", "Beth", "wooden box"),
        Chat("Anne", "the harvest", "Beth"),
    ]
)


def event_in(prompt):
    found = re.search(r"The next event:\n(.*)", prompt)
    return found and found[1]


def retold(event):
    return f"Presently, {event[0].lower() + event[1:] if event.startswith('The ') else event}"


def faithful(prompt):
    if event := event_in(prompt):
        return retold(event)
    if events := re.findall(r"^Event (\d+): (.*)", prompt, re.MULTILINE):
        return "\n".join(f"{n}. {retold(event)}" for n, event in events)
    if "Plan the plot" in prompt:
        people = re.findall(r"^- (\w+)", prompt.partition("Its events")[0], re.MULTILINE)
        reasons = [f"{n}. for reason {n}" for n in re.findall(r"^(\d+)\. ", prompt, re.MULTILINE)]
        return "\n".join([f"{person} wants to finish early." for person in people] + reasons)
    return "It was a grey morning."


class Narrator:
    name = "scripted"

    def __init__(self, script=faithful):
        self.script, self.requests = script, []

    def complete(self, requests):
        self.requests += requests
        replies = [self.script(request.prompt) for request in requests]
        return [reply if isinstance(reply, Reply) else Reply(reply) for reply in replies]

    def prompts_for(self, words):
        return [r.prompt for r in self.requests if words in (event_in(r.prompt) or "")]


class Believer:
    """Agrees with the engine about any step whose deed it reads, unless it `doubts` the passage."""

    name = "believer"

    def __init__(self, *stories, also=(), doubts=lambda passage: False):
        self.doubts, self.also, self.read = doubts, set(also), []
        self.briefs = [
            brief_for(step, names_of(story))
            for story in stories or [STORY]
            for step in steps_of(story)[1:]
        ]

    def choose(self, passage, choices):
        self.read.append((passage, choices))
        if self.doubts(passage):
            return [None] * len(choices)
        text = passage.lower()
        briefs = [brief for brief in self.briefs if brief.plain.split(". ")[0].lower() in text]
        true = self.also | {check.true for brief in briefs for check in brief.checks}
        return [next((a for a in choice.accounts if a in true), None) for choice in choices]


def told(story=STORY, narrator=None, judge=None, **options):
    narrator, judge = narrator or Narrator(), judge or Believer(story)
    options.setdefault("scene", 1)
    return next(narrate([Record.of(story)], narrator=narrator, judge=judge, **options), None)


def passage_of(record, step):
    [passage] = [p for p in record.extra["narration"]["passages"] if step in p["steps"]]
    return passage | {"text": record.extra["prose"][passage["start"] : passage["end"]]}
