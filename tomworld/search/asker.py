"""Single questions put to a model in batches, within a number of calls."""

from collections.abc import Callable, Sequence
from random import Random

from tomworld.errors import PromptTooLong
from tomworld.grading import Verdict
from tomworld.models import Client
from tomworld.models.concurrency import Pool
from tomworld.models.readability import UnreadableGuard
from tomworld.puzzles import AnyDomain, Puzzle, Question
from tomworld.puzzles.panel import Probe
from tomworld.search.candidate import ALL_SKIPPED, TOO_LONG, Answer, graded, request_for
from tomworld.search.failures import is_failure, is_settled, recheck_of
from tomworld.search.scheduler import complete

Asked = tuple[Puzzle, Probe]


def in_some_wording(puzzle: Puzzle, question: Question, random: Random) -> Asked:
    return puzzle, Probe(question, random.randrange(len(question.wordings)), question.options)


class Asker:
    """Cached replies count as calls too, so that a repeated run takes the same steps."""

    def __init__(self, client: Client, rules: bool, most_calls: int) -> None:
        self.client, self.rules, self.most_calls = client, rules, most_calls
        self.calls = self.skipped = 0
        self.on_progress: Callable[[int], None] = lambda calls: None
        self._guard = UnreadableGuard()

    @property
    def left(self) -> int:
        return self.most_calls - self.calls

    def ask(self, asked: Sequence[Asked]) -> list[Answer]:
        """The answers to as many of them as there are calls left for."""
        asked = asked[: self.left]
        requests = [[request_for(p, probe, p.rules if self.rules else "")] for p, probe in asked]
        answers = []
        with Pool(self.client.concurrency) as pool:
            replies = pool.map(lambda one: complete(self.client, one)[0], requests)
            for (puzzle, probe), reply in zip(asked, replies, strict=True):
                answers.append(graded(puzzle, probe, reply))
                self.calls += 1
                if reply.refusal == TOO_LONG:
                    self.skipped += 1
                else:
                    self._guard.add(reply, answers[-1].verdict is Verdict.UNREADABLE)
                self.on_progress(self.calls)
        if asked and self.skipped == self.calls:
            raise PromptTooLong(ALL_SKIPPED)
        return answers

    def is_failure(self, domain: AnyDomain, puzzle: Puzzle, probe: Probe, random: Random) -> bool:
        """Whether a wrong answer holds up in fresh casts, while the control is right."""
        answers: list[Answer] = []
        while self.left and not is_settled(answers):
            answers += self.ask([recheck_of(domain, puzzle, probe, len(answers), random)])
        if not is_failure(answers) or not (control := puzzle.control()):
            return is_failure(answers)
        checked = self.ask([(puzzle, Probe(control, 0, control.options))])
        return any(answer.verdict is Verdict.CORRECT for answer in checked)
