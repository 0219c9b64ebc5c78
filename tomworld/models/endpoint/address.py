"""Where an endpoint is, and its key or password."""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, unquote, urlsplit

from tomworld.errors import ModelError

OPENAI_URL = "https://api.openai.com/v1"


@dataclass(frozen=True, slots=True)
class Address:
    model: str
    url: str
    """Without any password or query, so it is safe to show and store."""
    name: str
    key_variable: str
    key: str = field(repr=False)
    login: tuple[str, str] | None = field(repr=False)
    query: dict[str, str] = field(repr=False)

    def redact(self, text: str) -> str:
        """Servers repeat keys in their errors, whole or with the middle starred out."""
        for secret in (self.key, *(self.login or ()), *self.query.values()):
            if secret:
                # A placeholder key such as "x" must not blank out letters of other words.
                edge = r"\b" if len(secret) < 8 else ""
                text = re.sub(f"{edge}{re.escape(secret)}{edge}", "[hidden]", text)
        return re.sub(r"[\w-]+\*{3,}[\w-]*", "[hidden]", text)


def find_address(spec: str, base_url: str | None, role: str) -> Address:
    """`spec` is NAME or NAME@URL. A name may itself hold an @, as in "claude@20250101"."""
    found = re.fullmatch(r"(.*?)@(\w+://.*|localhost.*|[\w.-]+:\d+(?:/.*)?|)", spec)
    model, own_url = found.groups() if found else (spec, None)
    if not model or "://" in model:
        raise ModelError(f"The {role} model has no name: write openai/NAME or openai/NAME@URL")
    given = (base_url or os.environ.get("OPENAI_BASE_URL") or None) if own_url is None else own_url
    try:
        parts = urlsplit(OPENAI_URL if given is None else given.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError
    except ValueError:
        raise ModelError(
            f"The address of openai/{model} must be a URL such as http://localhost:8000/v1"
        ) from None
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    url = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}"
    variable, key = _key(role)
    login = (unquote(parts.username), unquote(parts.password or "")) if parts.username else None
    name = f"openai/{model}@{url}" if own_url else f"openai/{model}"
    return Address(model, url, name, variable, key, login, dict(parse_qsl(parts.query)))


def _key(role: str) -> tuple[str, str]:
    own = f"TOMWORLD_{role.upper().replace('-', '_')}_API_KEY"
    variable = own if own in os.environ else "OPENAI_API_KEY"
    key = os.environ.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise ModelError(f"{variable} holds a character that no key has")
    return variable, key
