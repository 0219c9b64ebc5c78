"""The options of a kind of puzzle. Each field is also a flag and a key of a config."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any, Self, get_type_hints

from pydantic import TypeAdapter, ValidationError

from tomworld.errors import RequirementsError, explain


def option(default: Any, help: str, within: tuple[float, float] | None = None) -> Any:
    """A field of `Options`, with its help text and its lowest and highest value."""
    return field(default=default, metadata={"help": help, "within": within})


@dataclass(frozen=True, kw_only=True)
class Options:
    """Values are checked as they come in, whether from Python, a flag or a config."""

    def __post_init__(self) -> None:
        for declared in fields(self):
            name, within = declared.name, declared.metadata.get("within")
            if (
                isinstance(value := getattr(self, name), bool) and within
            ):  # It would pass for 1 or 0.
                raise RequirementsError(f"`{name}` must be a number, not {str(value).lower()}")
            try:
                value = _adapter(type(self), name).validate_python(value)
            except ValidationError as error:
                raise RequirementsError(
                    f"`{name}`: {explain(error).partition(', ')[0]}, not {value!r}"
                ) from None
            if within and value is not None and not within[0] <= value <= within[1]:
                low, high = within
                raise RequirementsError(f"`{name}` must be from {low} to {high:,}, not {value}")
            object.__setattr__(self, name, value)

    @classmethod
    def from_dict(cls, values: Mapping[str, Any], domain: str) -> Self:
        known = [declared.name for declared in fields(cls)]
        for name in values:
            if name not in known:
                takes = ", ".join(f"`{other}`" for other in known) or "no options"
                raise RequirementsError(
                    f"`{name}` does not apply to the domain {domain}, which takes {takes}"
                )
        return cls(**values)

    def to_dict(self) -> dict[str, Any]:
        return {declared.name: getattr(self, declared.name) for declared in fields(self)}


_adapter: Callable[..., TypeAdapter[Any]] = cache(
    lambda options, name: TypeAdapter(get_type_hints(options)[name])
)
