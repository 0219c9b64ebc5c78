"""The files that public sets come in: text, JSON and CSV, plain or gzipped."""

import ast
import csv
import gzip
import io
import json
import unicodedata
import warnings
import zlib
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import orjson
from pydantic import BaseModel, ValidationError

from tomworld.errors import TomworldError, explain
from tomworld.files import naming, read_text
from tomworld.limits import MAX_FILE_BYTES

M = TypeVar("M", bound=BaseModel)

_ROWS_ABOVE_HEADER = 10
_LONGEST_LITERAL = 5_000
_NOT_TEXT = {
    ".zip": "unpack it, and give one of its files",
    **dict.fromkeys((".xlsx", ".xls", ".parquet", ".arrow"), "save it as CSV first"),
}
_HINT = "is `format` right?"


def read_published(path: Path) -> str:
    suffix = path.suffix.lower()
    if suffix in _NOT_TEXT:
        raise TomworldError(f"{path}: {_NOT_TEXT[suffix]}")
    return composed(_read_gzip(path) if suffix == ".gz" else read_text(path))


def composed(text: str) -> str:
    """Normalise accents to NFC, as the engine does with names."""
    return unicodedata.normalize("NFC", text)


def _read_gzip(path: Path) -> str:
    with naming(path), gzip.open(path, "rt", encoding="utf-8-sig") as file:
        try:
            text = file.read(MAX_FILE_BYTES + 1)
        except (EOFError, zlib.error):
            raise TomworldError("the gzip data is cut short or damaged") from None
        if len(text) > MAX_FILE_BYTES:
            raise TomworldError(f"unpacks to more than the limit of {MAX_FILE_BYTES // 2**20} MB")
        return text


def read_items(path: Path, model: type[M]) -> Iterator[tuple[str, M]]:
    """The objects of a JSON list, of {"data": [...]} or of JSON Lines, and where each stands."""
    for number, item in enumerate(_json_items(path), 1):
        where = f"{path}, item {number}"
        if not isinstance(item, dict):
            raise TomworldError(f"{where}: expected a JSON object")
        try:
            yield where, model.model_validate(item)
        except ValidationError as error:
            hint = f": {_HINT}" if item.keys().isdisjoint(model.model_fields) else ""
            raise TomworldError(f"{where}: {explain(error)}{hint}") from None


def _json_items(path: Path) -> list[Any]:
    text = read_published(path)
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if not lines:
        return []
    try:
        first = _loads(path, *lines[0])
    except TomworldError:
        value = _loads(path, 1, text)  # Not JSON Lines, but one document of several lines.
    else:
        value = [first, *(_loads(path, *line) for line in lines[1:])] if lines[1:] else first
    if isinstance(value, dict):
        value = value.get("data", value)
    return value if isinstance(value, list) else [value]


def _loads(path: Path, line: int, text: str) -> Any:
    try:
        return orjson.loads(text)
    except json.JSONDecodeError as error:
        line += error.lineno - 1
        cause = error.msg if line > 1 or text.lstrip()[0] in "[{" else _HINT
        raise TomworldError(f"{path}, line {line}: not valid JSON: {cause}") from None


def read_table(path: Path, needed: Sequence[str]) -> Iterator[tuple[str, dict[str, str]]]:
    """The rows of a CSV file under lower-case column names, and where each stands."""
    text = read_published(path)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))  # One cell holds a whole story.
    separator, above, header = _find_header(path, text, needed)
    for line, cells in islice(_rows(path, text, separator, strict=True), above + 1, None):
        where = f"{path}, line {line}"
        if len(cells) < len(header) or any(cells[len(header) :]):
            raise TomworldError(f"{where}: has {len(cells)} cells, and the header {len(header)}")
        yield where, {name: cell for name, cell in zip(header, cells, strict=False) if name}


def _find_header(path: Path, text: str, needed: Sequence[str]) -> tuple[str, int, list[str]]:
    """Spreadsheets save with other separators, and people put a title above the header."""
    missing = list(needed)
    for separator in ",;\t":
        for above, (_, cells) in enumerate(
            islice(_rows(path, text, separator), _ROWS_ABOVE_HEADER)
        ):
            header = [cell.lower() for cell in cells]
            missing = min(missing, [name for name in needed if name not in header], key=len)
            if missing:
                continue
            if twice := [name for name in needed if header.count(name) > 1]:
                raise TomworldError(f"{path}: has two columns named {twice[0]}")
            while not header[-1]:
                header.pop()
            return separator, above, header
    raise TomworldError(f"{path}: has no column {missing[0]}: {_HINT}")


def _rows(
    path: Path, text: str, separator: str, strict: bool = False
) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(
        io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict
    )
    line = 1
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise TomworldError(f"{path}, line {line}: not valid CSV: {error}") from None


def require(row: dict[str, str], names: Sequence[str], where: str) -> None:
    if empty := [name for name in names if not row[name]]:
        raise TomworldError(f"{where}: {empty[0]} is empty")


def literal(cell: str) -> Any:
    """A list or tuple that was written to a cell as Python prints it, or else None."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(cell[:_LONGEST_LITERAL])
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return None
