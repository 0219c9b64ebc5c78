"""A scripted model and small stories. They test logic, and stand for no real model."""

import threading
from dataclasses import replace

from tomworld.actions import Enter, Leave, Move, Story
from tomworld.models import Reply
from tomworld.puzzles.record import Record
from tomworld.seeds import random_for

SALLY_ANNE = Story(
    [
        Enter("Sally", "room"),
        Enter("Anne", "room"),
        Move("Sally", "marble", "basket"),
        Leave("Sally"),
        Move("Anne", "marble", "box"),
    ]
)


class Scripted:
    """`script(request)` gives a reply or its text."""

    def __init__(self, script, name="scripted", concurrency=4):
        self.script, self.name, self.concurrency = script, name, concurrency
        self.requests = []
        self._lock = threading.Lock()

    def complete(self, requests):
        with self._lock:
            self.requests += requests
        replies = map(self.script, requests)
        return [r if isinstance(r, Reply) else Reply(r, None, False, 10, 2) for r in replies]


def guess(request):
    return random_for(0, "guess", request.prompt).choice(request.options)


def asking(story, *chains, fact="container"):
    """The story's record, with one question for each chain."""
    record = Record.of(story, max(map(len, chains)))
    found = [next(q for q in record.questions if (q.chain, q.fact) == (c, fact)) for c in chains]
    return replace(record, questions=found)


def only(run):
    [result] = run.results.values()
    return result
