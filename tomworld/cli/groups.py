"""Turning a command's groups of flags into the flat signature that Typer reads."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import MISSING, fields, is_dataclass
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Annotated, Any, get_args, get_type_hints

from typer import Option

from tomworld.puzzles import DOMAINS


class DomainFlags(dict[str, Any]):
    """The options of any registered kind that the user gave."""


def flattened(command: Callable[..., Any]) -> Callable[..., Any]:
    """A parameter that is a dataclass becomes one flag for each of its fields."""

    @wraps(command)
    def run(**given: Any) -> Any:
        return _call(command, given)

    flags = [flag.replace(kind=Parameter.KEYWORD_ONLY) for flag in _flags(command)]
    run.__signature__ = Signature(flags)  # type: ignore[attr-defined]
    run.__annotations__ = {flag.name: flag.annotation for flag in flags}
    return run


def _flags(function: Callable[..., Any]) -> Iterator[Parameter]:
    for parameter in signature(function).parameters.values():
        if parameter.annotation is DomainFlags:
            yield from _domain_flags()
        elif _is_group(parameter):
            yield from _flags(parameter.annotation)
        else:
            yield parameter


def _call(function: Callable[..., Any], given: dict[str, Any]) -> Any:
    arguments: dict[str, Any] = {}
    for name, parameter in signature(function).parameters.items():
        if parameter.annotation is DomainFlags:
            names = [flag.name for flag in _domain_flags() if given[flag.name] is not None]
            arguments[name] = DomainFlags({name: given[name] for name in names})
        else:
            is_group = _is_group(parameter)
            arguments[name] = _call(parameter.annotation, given) if is_group else given[name]
    return function(**arguments)


def _is_group(parameter: Parameter) -> bool:
    return isinstance(parameter.annotation, type) and is_dataclass(parameter.annotation)


def _domain_flags() -> Iterator[Parameter]:
    """Kinds that have an option of the same name share its flag. None means not given."""
    types: dict[str, Any] = {}
    helps: dict[str, list[str]] = defaultdict(list)
    for domain in DOMAINS.values():
        options = domain.options_type
        hints = get_type_hints(options)
        for field in fields(options):
            kinds = get_args(hints[field.name]) or [hints[field.name]]
            kind = next((kind for kind in kinds if kind in (bool, int, float, str)), str)
            # The options convert a string themselves, if two kinds disagree on a flag's type.
            types[field.name] = kind if types.get(field.name, kind) is kind else str
            default = "" if field.default in (None, MISSING) else f" Default: {field.default}."
            helps[field.name].append(f"({domain.name}) {field.metadata.get('help', '')}{default}")
    for name, kind in types.items():
        flag = Annotated[kind | None, Option(help=" ".join(helps[name]))]  # type: ignore[valid-type]
        yield Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=flag)
