from dataclasses import asdict, replace
from typing import Annotated

from typer import Option

from tomworld.cli.dry_run import DryRunFlags
from tomworld.cli.findings import climb_lines
from tomworld.cli.flags import AsJson, ModelFlags, ModelName, Out, Rules, Seed, StoryFlags
from tomworld.cli.output import count, note, print_json, printable, progress, stdout
from tomworld.models import DEFAULT_MODEL
from tomworld.puzzles import Record
from tomworld.puzzles.storage import write_stories
from tomworld.search import Diagnosis, diagnose
from tomworld.search.diagnosis import DEFAULT_CALLS
from tomworld.search.workload import search_workload


def run(
    story: StoryFlags,
    rules: Rules = True,
    seed: Seed = 0,
    out: Out = None,
    stories: Annotated[int, Option(help="For --out: how many to write for each weakness.")] = 100,
    as_json: AsJson = False,
    model: ModelName = DEFAULT_MODEL,
    *,
    models: ModelFlags,
    dry: DryRunFlags,
) -> None:
    """Say in plain words what a model gets wrong. It spends --max-calls, 1,000 by default."""
    calls = DEFAULT_CALLS if models.max_calls is None else models.max_calls
    with models.load(model) as target:
        if dry.dry_run:
            workload = search_workload(story.hardest(), 1, "random", rules)
            return dry.show(target, replace(workload, calls=calls, most_calls=calls), as_json)
        with progress("Diagnosing", calls) as update:
            found = diagnose(
                story.options,
                target,
                domain=story.domain,
                difficulty=story.level_or_auto,
                max_calls=calls,
                seed=seed,
                rules=rules,
                contexts=story.read_contexts(),
                on_progress=lambda done: update(done, ""),
            )
    if as_json:
        print_json(found.to_dict() | {"usage": asdict(models.meter.usage)})
    else:
        _print(found)
        note(str(models.meter.usage))
    if out and found.weaknesses:
        write_stories(out, records := list(found.stories(stories)))
        note(f"Wrote {count(len(records), 'story', 'stories')} that target them: {out}")
    elif out:
        note(f"With no weakness to target, {out} was not written.")
    return None


def _print(found: Diagnosis) -> None:
    low, high = found.rate.interval
    lines = climb_lines(found.climb.to_dict()) if found.climb else []
    lines.append(
        f"{found.model} is wrong on {found.rate.share:.1%} ({100 * low:.1f}–{100 * high:.1f}) "
        f"of {count(found.rate.asked, 'random question')}."
    )
    if not found.weaknesses:
        lines.append(
            "No weakness found: no kind of question goes wrong more often than the rest."
            if found.rate.wrong
            else f"No failure found. Its error rate is below {high:.1%}, with 95% confidence."
        )
    for line in lines:
        stdout.print(printable(line), soft_wrap=True)
    for number, weakness in enumerate(found.weaknesses, 1):
        stdout.print(printable(f"\n{number}. {weakness.description}"), style="bold")
        once = "" if weakness.is_example_confirmed else ", in this cast"
        _print_example(f"The smallest story that it failed{once}", weakness.example)
        if weakness.twin:
            _print_example("One edit away, it is right", weakness.twin)


def _print_example(title: str, record: Record) -> None:
    for reply in record.search.replies if record.search else ():
        said = f"{reply.question} Gold: {reply.answer}. Model: {reply.choice}."
        stdout.print(printable(f"\n{title}:\n{record.text}\n{said}"))
