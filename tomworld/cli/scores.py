"""Printing the scores of runs."""

from typing import Any

from tomworld.cli.output import count, percent, print_json, printable, stdout, table
from tomworld.evaluate.items import TOO_LONG
from tomworld.evaluate.metrics import Figures, transfer
from tomworld.evaluate.outcomes import BREAKDOWNS


def show_scores(summaries: list[Figures], as_json: bool) -> None:
    if as_json:
        compared = {"runs": summaries, "found_against": transfer(summaries)}
        print_json(summaries[0] if len(summaries) == 1 else compared)
    elif len(summaries) == 1:
        _print_run(summaries[0])
    else:
        _print_comparison(summaries)


def show_people(summaries: list[Figures], people: Figures, as_json: bool) -> None:
    if as_json:
        print_json({"runs": summaries, "found_against": transfer(summaries), **people})
        return
    show_scores(summaries, False)
    if same := people["agreement"]:
        stdout.print(
            f"\nTwo people agree on {same['agreement']:.0%} of the "
            f"{count(same['questions'], 'question')} that they share. Chance is "
            f"{same['chance']:.0%}, so Bennett's S is {same['above_chance']:.2f}."
        )
    rows = [
        (one["story"], one["question"], "; ".join(_flag(**flag) for flag in one["flags"]))
        for one in people["flagged"]
    ]
    if rows:
        stdout.print("", table(["Story", "Flagged as unclear", "By"], rows), sep="\n")


def _flag(by: str, note: str) -> str:
    return f"{by}: {note}" if note else by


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
