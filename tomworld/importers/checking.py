"""Each published label beside the engine's answer."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from tomworld.actions import Story
from tomworld.domains.belief.questions import question_about
from tomworld.importers.published import Probe, Published, Row
from tomworld.importers.replaying import NotReplayed, Replay
from tomworld.limits import MAX_ORDER
from tomworld.puzzles.question import YES_NO, Question
from tomworld.world import collapse


class _NotAudited(Exception):
    pass


@dataclass(frozen=True, slots=True)
class Finding:
    row: Row
    question: Question
    """As published, with what the engine knows about it."""
    not_audited: str | None = None
    engine: str | None = None
    """The engine's answer in the set's words, or None if the chain has no definite one."""
    truth: str | None = None
    moment: Story | None = None
    """The story as far as the moment that is asked about."""

    @property
    def verdict(self) -> str:
        if self.not_audited:
            return "not_audited"
        return "agree" if self.engine == self.row.label else "disagree"

    def labelled(self, answer: str) -> Question:
        """A certificate speaks of the engine's answer, and so does not carry over to another."""
        question = self.question
        return replace(
            question,
            answer=answer,
            options=question.options + (answer,) * (answer not in question.options),
            false_belief=bool(question.chain) and self.truth not in (None, answer),
            shortcut_free=question.shortcut_free if answer == self.engine else None,
        )


class Checked(NamedTuple):
    published: Published
    story: Story | None
    not_replayed: str | None
    findings: list[Finding]


def check(published: Published) -> Checked:
    try:
        if published.replay is None:
            raise NotReplayed("the story is free prose")
        replay = published.replay(published)
    except NotReplayed as error:
        cause, truths = str(error).partition(":")[0], _labelled_truths(published)
        findings = [_unaudited(row, cause, truths) for row in published.rows]
        return Checked(published, None, str(error), findings)
    return Checked(published, replay.story, None, [_finding(replay, row) for row in published.rows])


def _question(row: Row) -> Question:
    question = Question(row.wording, row.label, row.options)
    if (probe := row.probe) is None:
        return question
    fact = "memory" if probe.is_memory else probe.fact
    return replace(question, chain=collapse(probe.chain), fact=fact, subject=probe.subject)


def _labelled_truths(published: Published) -> dict[Probe, str]:
    """Without a replay, only the set's own labels say what is really so."""
    return {row.probe: row.label for row in published.rows if row.probe and not row.probe.chain}


def _unaudited(row: Row, cause: str, truths: dict[Probe, str]) -> Finding:
    truth = None
    if row.probe:
        is_yes_or_no = row.probe.fact in ("state", "topic")
        truth = row.options[0] if is_yes_or_no else truths.get(row.probe._replace(chain=()))
    return Finding(row, _question(row), cause, truth=truth)


def _finding(replay: Replay, row: Row) -> Finding:
    question = _question(row)
    try:
        probe = _audited(replay.story, row)
        moment = _moment(replay, probe)
    except _NotAudited as error:
        # The engine has no such fact, so nothing that reads the record should ask it for one.
        return Finding(row, replace(question, fact="other"), str(error))

    def answer(chain: tuple[str, ...]) -> str | None:
        found = moment.view(chain).answer(probe.fact, probe.subject)
        if probe.fact == "topic":
            return row.options[found != YES_NO[0]]
        return found and replay.labels.get(found, found)

    if own := None if probe.is_memory else question_about(moment, *probe[:3]):
        question = replace(
            own, question=row.wording, answer=row.label, options=row.options, rewordings=()
        )
    return Finding(row, question, None, answer(probe.chain), answer(()), moment)


def _audited(story: Story, row: Row) -> Probe:
    """The row's probe, if the engine can answer it."""
    probe, scene = row.probe, story.scene
    if probe is None:
        raise _NotAudited("the question is of no known kind")
    if probe.fact == "state":
        raise _NotAudited("the question asks about a state in free text")
    if probe.fact == "topic" and len(row.options) != len(YES_NO):
        raise _NotAudited("the label is neither a yes nor a no")
    if probe.subject not in (scene.topics if probe.fact == "topic" else scene.objects):
        if probe.subject in scene.containers:
            raise _NotAudited("the question asks where a container is")
        raise _NotAudited("the question asks about no object or topic of the story")
    if any(person not in scene.people for person in probe.chain):
        raise _NotAudited("the question names someone who is not in the story")
    if len(probe.chain) > MAX_ORDER:
        raise _NotAudited(f"the question is deeper than order {MAX_ORDER}")
    return probe


def _moment(replay: Replay, probe: Probe) -> Story:
    story, matter = replay.story, (probe.fact, probe.subject)
    if probe.at_first:
        return next((step for step in story.steps if step.view().answer(*matter)), story)
    if probe.before is None:
        return story
    # A question may quote its sentence without the closing clause.
    quoted = [n for text, n in replay.steps if f"{text},".startswith(f"{probe.before},")]
    moments = [story.at(max(step - 1, 0)) for step in quoted]
    if len({moment.view().answer(*matter) for moment in moments}) != 1:
        raise _NotAudited("the question points at no single moment")
    return moments[0]
