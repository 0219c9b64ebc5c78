"""What the narrator is told. A capable model gets a full brief, and a small one examples."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from tomworld.infill import small_prompts
from tomworld.infill.brief import Brief
from tomworld.infill.writer import Attempts, Passage, Rejection
from tomworld.models import Request
from tomworld.puzzles import Step

FAITHFULLY = """\
Readers will be asked who knows what, so the facts must come through exactly:
- Tell every fact of the event, with whatever it says of who perceives it and what goes unnoticed.
- Add no other event. Nobody else comes, goes, watches, overhears, suspects or handles anything.
- Do not say what anyone knows, believes or is going to do next.
- Speech gives away nothing beyond the event: nobody says where they are going or what they handle.
- A closed container is opaque, and is shut again after use.
- Mood, gestures, and the characters' work and aims are yours to invent."""


@dataclass(slots=True)
class Manuscript:
    """The story as far as it has been written."""

    setting: str
    roles: Mapping[str, str]
    goals: dict[str, str] = field(default_factory=dict)
    passages: list[Passage] = field(default_factory=list)
    reasons: dict[int, str] = field(default_factory=dict)
    drafts: dict[int, str] = field(default_factory=dict)
    """A step in varied phrasing. Like `reasons`, they go by the number of the step."""

    @property
    def text(self) -> str:
        return "".join(passage.gap + passage.text for passage in self.passages).lstrip()

    def who(self, person: str) -> str:
        return f"{person}, the {self.roles[person]}" if self.roles.get(person) else person

    def why(self, step: Step) -> str:
        reason = self.reasons.get(step.numbers[0]) if step.numbers else None
        return f"\nWhy: {reason}" if reason else ""

    def draft_for(self, step: Step, brief: Brief) -> str:
        """What a small narrator rewords. A draft is no use where a part of the step is kept."""
        is_whole = brief.plain == step.full_text
        return (
            self.drafts.get(step.numbers[0], brief.plain)
            if step.numbers and is_whole
            else brief.plain
        )

    def introduction(self, people: Sequence[str]) -> str:
        cast = "\n".join(f"- {self.who(p)}. {self.goals.get(p, '')}".rstrip() for p in people)
        so_far = f"\n\nThe story so far:\n{self.text}" if self.text else ""
        return f"You are writing a short story set in {self.setting}.\n\nThe cast:\n{cast}{so_far}"


def plot_request(script: Manuscript, people: Sequence[str], steps: Sequence[Step]) -> Request:
    events = "\n".join(f"{n}. {step.full_text}" for n, step in enumerate(steps, 1))
    return Request(
        f"{script.introduction(people)}\n\nIts events, in order:\n{events}\n\n"
        "Plan the plot. First give each character a modest goal for the day that suits their work, "
        'on a line of the form "NAME wants to ...". A goal involves no other person, no room or '
        "object of the story, and no secret. Then give one numbered line for each event, which "
        "says in a few words why it is done: why they leave, move the thing or lie. A reason grows "
        "out of that person's goal, adds no event, and tells nothing of what anyone knows or "
        "believes. Reply with those lines alone."
    )


def scene_request(
    script: Manuscript,
    steps: Sequence[Step],
    briefs: Sequence[Brief],
    done: Sequence[Attempts],
) -> Request:
    failing = [n for n, one in enumerate(done) if one.text is None]
    entries = []
    for n, (step, brief, one) in enumerate(zip(steps, briefs, done, strict=True), 1):
        if one.text is not None:
            entries.append(f"Event {n} is told already: {one.text}")
            continue
        faults = retry_note(one.rejected[-1] if one.rejected else None).replace("\n\n", "\n")
        entries.append(
            f"Event {n}: {brief.plain}{script.why(step)}\n"
            f"- At most {brief.max_sentences} sentences.\n{naming_rules(brief)}{faults}"
        )
    events_to_tell = "\n\n".join(entries)
    return Request(
        f"{script.introduction(briefs[0].names.people)}\n\nThe next events:\n\n{events_to_tell}\n\n"
        "Continue the story with these events, in the past tense, as natural prose in which each "
        f"follows from the one before, and people act for their reasons.\n{FAITHFULLY}\n"
        f"Reply with one line for each of the events {', '.join(str(n + 1) for n in failing)}, "
        'which starts with its number, as in "1. ...". The numbers will be taken off.'
    )


def opening_request(script: Manuscript, small: bool, last: Rejection | None) -> Request:
    if small:
        prompt = small_prompts.opening(script.setting, reason_of(last))
        return Request(prompt, examples=small_prompts.OPENINGS, length=40)
    return Request(
        f"Write the first one or two sentences of a short story set in {script.setting}, in the "
        "past tense. Set only the scene: the hour, the light, the sounds. No people appear, no "
        "container or portable object is mentioned, and nothing happens yet. Reply with the story "
        "text alone." + retry_note(last)
    )


def prose_request(
    script: Manuscript, step: Step, brief: Brief, small: bool, last: Rejection | None
) -> Request:
    if small:
        # Shown the story so far, a small model drags its people and things into the passage.
        draft, shown = script.draft_for(step, brief), small_prompts.events_like(brief.kind)
        length = 14 + len(draft) // 3
        return Request(small_prompts.event(draft), examples=shown, length=length, temperature=0.5)
    return Request(
        f"{script.introduction(brief.names.people)}\n\n"
        f"The next event:\n{brief.plain}{script.why(step)}\n\n"
        f"Continue the story with this event, in the past tense, in fresh and natural prose, with "
        f"or without a line of speech. Use as few sentences as it needs, and at most "
        f"{brief.max_sentences}.\n{FAITHFULLY}\n{naming_rules(brief)}\n"
        "Reply with the new story text alone, with no heading, note or formatting."
        + retry_note(last)
    )


def naming_rules(brief: Brief) -> str:
    names = brief.names
    barred = [n for n in (*names.people, *names.things) if n not in (*brief.needed, *brief.allowed)]
    rules = [f"- Use these exact words: {_quoted(brief.needed)}."] if brief.needed else []
    rules += [f'- Keep the words of "{state}".' for state in names.states_in(brief.plain)]
    rules.append(f"- Name nobody new{f', and do not mention {_quoted(barred)}' if barred else ''}.")
    if brief.barred:
        rules.append("- Never state outright what the circumstances imply, or what anyone knows.")
    return "\n".join(rules)


def retry_note(last: Rejection | None) -> str:
    if last is None:
        return ""
    return f"\n\nYour last attempt was:\n{last.text}\nIt was rejected because {last.reason}"


def reason_of(last: Rejection | None) -> str:
    return last.reason if last else ""


def _quoted(names: Sequence[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)
