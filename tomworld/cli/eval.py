from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from tomworld.cli.dry_run import DryRunFlags
from tomworld.cli.flags import AsJson, ModelFlags, ModelName, Rules, Seed
from tomworld.cli.output import count, note, percent, print_json, printable, progress, stdout, table
from tomworld.errors import TomworldError
from tomworld.evaluate import evaluate, make_solver, read_run, regrade, summarise
from tomworld.evaluate.items import TOO_LONG
from tomworld.evaluate.metrics import Figures, transfer
from tomworld.evaluate.outcomes import BREAKDOWNS
from tomworld.evaluate.runs import is_run
from tomworld.evaluate.stories import records_in, select
from tomworld.evaluate.workload import evaluation_workload
from tomworld.models import DEFAULT_MODEL

Paths = Annotated[
    list[Path],
    Argument(
        metavar="PATH...",
        help="Stories, as a file or a data set's folder. Or run folders, to compare with no calls.",
    ),
]


def run(
    paths: Paths,
    models: ModelFlags,
    dry: DryRunFlags,
    model: ModelName = DEFAULT_MODEL,
    solver: Annotated[
        str,
        Option(
            metavar="NAME",
            help="direct, cot or cot-plus, each also with -few-shot; cot-sc, tot, golden-cot, "
            "symbolic-tom, steps, decomposed, program-aided, or one from --plugin.",
        ),
    ] = "direct",
    option: Annotated[
        list[str] | None,
        Option(metavar="KEY=VALUE", help="An option of the solver, such as chains=9. Repeatable."),
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Store the run here. The same command resumes it.")
    ] = None,
    narrated: Annotated[
        bool, Option("--narrated", help="Show the prose, not the plain text.")
    ] = False,
    rules: Rules = True,
    all_wordings: Annotated[
        bool, Option("--all-wordings", help="Ask each question in each of its wordings.")
    ] = False,
    stories: Annotated[int | None, Option(help="Take this many stories, at random.")] = None,
    questions: Annotated[int | None, Option(help="Take this many of each story's.")] = None,
    max_order: Annotated[int | None, Option(help="Leave out questions above this order.")] = None,
    seed: Seed = 0,
    keep_going: Annotated[
        bool, Option("--keep-going", help="Go on even if most replies are unreadable.")
    ] = False,
    regraded: Annotated[
        bool, Option("--regrade", help="Grade a run's stored replies afresh, with no calls.")
    ] = False,
    labels: Annotated[
        Path | None, Option(metavar="FILE", help="With --regrade: take the gold answers from here.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Score a model on stories, or compare stored runs."""
    if labels and not regraded:
        raise TomworldError("--labels goes with --regrade")
    if len(paths) > 1 and not any(map(is_run, paths)):
        raise TomworldError("Score one file of stories at a time. Run folders can be compared")
    if len(paths) > 1 or is_run(paths[0]):
        asking = {
            "out": out,
            "model": model != DEFAULT_MODEL,
            "solver": solver != "direct",
            "option": option,
            "dry-run": dry.dry_run,
            "narrated": narrated,
            "no-rules": not rules,
            "all-wordings": all_wordings,
            "stories": stories is not None,
            "questions": questions is not None,
            "max-order": max_order is not None,
        }
        if flag := next((name for name, is_given in asking.items() if is_given), None):
            raise TomworldError(
                f"--{flag} goes with stories, not with run folders. "
                "To score a run's stories again, give its stories.jsonl"
            )
        runs = [regrade(path, labels) if regraded else read_run(path) for path in paths]
        return _show([summarise(run) for run in runs], as_json)
    if regraded:  # The run's own command, with --regrade added.
        if not out:
            raise TomworldError(f"--regrade: {paths[0]} is not a run folder, and --out names none")
        return _show([summarise(regrade(out, labels or paths[0]))], as_json)
    chosen = make_solver(solver, dict(map(_pair, option or ())))
    with models.load(model) as client, ExitStack() as stack:
        if dry.dry_run:
            records = select(records_in(paths[0]), stories, questions, max_order, seed)
            shown = {"narrated": narrated, "rules": rules, "all_wordings": all_wordings}
            return dry.show(client, evaluation_workload(records, chosen, **shown), as_json)
        try:
            made = evaluate(
                paths[0],
                client,
                chosen,
                out=out,
                narrated=narrated,
                rules=rules,
                all_wordings=all_wordings,
                stories=stories,
                questions=questions,
                max_order=max_order,
                seed=seed,
                keep_going=keep_going,
                settings=models.settings,
                on_progress=_progress_bar(stack),
            )
        except (TomworldError, KeyboardInterrupt):
            if out and client.usage.calls + client.usage.cached:
                note(f"What is finished is kept in {out}. The same command resumes it.")
            raise
    note(client.usage.summary())
    _show([summary := summarise(made)], as_json)
    if not summary["questions"]:
        raise TomworldError(f"Every question was skipped: {', '.join(summary['skipped_because'])}")
    return None


def _progress_bar(stack: ExitStack) -> Callable[[int, int], None]:
    """It opens once the number of items is known."""
    opened = cache(lambda total: stack.enter_context(progress("Asking", total)))
    return lambda done, total: opened(total)(done, "")


def _pair(option: str) -> tuple[str, str]:
    key, equals, value = option.partition("=")
    if not equals:
        raise TomworldError(f"--option: write KEY=VALUE, not {option!r}")
    return key.strip().lower().replace("-", "_"), value.strip()


def _show(summaries: list[Figures], as_json: bool) -> None:
    if as_json:
        compared = {"runs": summaries, "found_against": transfer(summaries)}
        print_json(summaries[0] if len(summaries) == 1 else compared)
    elif len(summaries) == 1:
        _print_run(summaries[0])
    else:
        _print_comparison(summaries)


def _print_run(summary: Figures) -> None:
    rows = [("All", "", *_cells(summary))]
    for name, groups in summary["breakdowns"].items():
        if (len(groups) > 1 and name in BREAKDOWNS) or name == "belief":
            for at, (group, score) in enumerate(groups.items()):
                rows.append(("" if at else BREAKDOWNS[name], group, *_cells(score)))
    columns = ["", "", "Asked", "Right (95%)", "Chance", "Unreadable"]
    stdout.print(printable(_heading(summary)), "", table(columns, rows), "", sep="\n")
    for line in _remarks(summary):
        stdout.print(printable(line), soft_wrap=True)


def _cells(score: Figures) -> tuple[Any, ...]:
    return f"{score['questions']:,}", _right(score), percent(score["chance"]), score["unreadable"]


def _right(score: Figures | None) -> str:
    if not score or score["accuracy"] is None:
        return "-"
    low, high = score["interval"]
    return f"{score['accuracy']:.0%} ({low * 100:.0f}–{high * 100:.0f})"


def _remarks(summary: Figures) -> list[str]:
    lines = []
    if consistency := summary["consistency"]:
        facts = count(consistency["facts"], "fact")
        lines.append(
            f"Consistency (every question on a fact right): {_right(consistency)} of {facts}."
        )
    if pairs := summary["pairs"]:
        lines.append(f"Right on both twins: {_right(pairs)} of {count(pairs['pairs'], 'pair')}.")
    for depth, kinds in (summary["steps"] or {}).items():
        lines.append(
            f"Steps at depth {depth}: {', '.join(f'{k} {n:,}' for k, n in kinds.items())}."
        )
    if decay := summary["decay"]:
        low, high = decay["interval"]
        lines.append(
            f"Error for each change of belief: ε = {decay['epsilon']:.2f} ({low:.2f}–{high:.2f})."
        )
    if matches := [f"{k} {n:,}" for k, n in summary["wrong_answers_match"].items() if n]:
        lines.append(f"Wrong answers match: {', '.join(matches)}.")
    for reason, number in summary["skipped_because"].items():
        hint = " A local model's limit is --prompt-limit." if reason == TOO_LONG else ""
        lines.append(f"Skipped {count(number, 'question')}: {reason}.{hint}")
    if summary["pending"]:
        lines.append(f"Unfinished: {count(summary['pending'], 'question')} still to ask.")
    tokens = f"{summary['prompt_tokens']:,} tokens in, {summary['completion_tokens']:,} out"
    stories, calls = count(summary["stories"], "story", "stories"), count(summary["calls"], "call")
    return [*lines, f"{stories}, {calls}, {tokens}."]


def _print_comparison(summaries: list[Figures]) -> None:
    """Runs go by number, so that long names do not squeeze the figures."""
    rows = []
    for number, run in enumerate(summaries, 1):
        unfinished = f" ({run['pending']:,} still to ask)" if run["pending"] else ""
        line = f"{number}. {run['name']}: {_heading(run)}{unfinished}"
        stdout.print(printable(line), soft_wrap=True)
        false_beliefs = _right(run["breakdowns"]["belief"].get("false belief"))
        asked, right, chance, unreadable = _cells(run)
        tokens = f"{run['prompt_tokens'] + run['completion_tokens']:,}"
        rows.append(
            (number, asked, right, chance, false_beliefs, unreadable, run["skipped"], tokens)
        )
    columns = [
        "",
        "Asked",
        "Right (95%)",
        "Chance",
        "False belief",
        "Unreadable",
        "Skipped",
        "Tokens",
    ]
    compared = table(columns, rows)
    compared.padding = (0, 1, 0, 0)
    stdout.print("", compared, sep="\n")
    if matrix := transfer(summaries):
        scored = [
            (at + 1, *(_right(row[at]) for row in matrix.values())) for at in range(len(rows))
        ]
        heading = "Right, controls aside, on the stories that were found against:"
        stdout.print("", heading, table(["", *matrix], scored), sep="\n")


def _heading(summary: Figures) -> str:
    data = f"{summary['data']}, narrated" if summary["narrated"] else summary["data"]
    return f"{summary['model']} with {summary['solver']} on {data}"
