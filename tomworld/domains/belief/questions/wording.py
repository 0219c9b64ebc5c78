"""The words of a question about a belief or about reality."""

from functools import lru_cache

from tomworld.english import having
from tomworld.world import Chain


def word(chain: Chain, fact: str, subject: str, state: str | None) -> tuple[str, ...]:
    """One wording for a control, and two for a belief."""
    thing = subject if fact in ("whereabouts", "topic") else f"the {subject}"
    which = "In which container" if fact == "container" else "In which room"
    if not chain:
        if state is None:
            return (f"{which} is {thing} at the end?",)
        return (f"Is it true that {thing} {having(state)}?",)
    thinks, believes = _leads(chain)
    last = chain[-1]
    if fact == "topic":
        if thinks:
            return (
                f"Does {thinks} {last} knows about {thing}?",
                f"Does {believes} {last} has heard or spoken about {thing}?",
            )
        return f"Does {last} know about {thing}?", f"Has {last} heard or spoken about {thing}?"
    if state is not None:
        holds = f"{thing} {having(state)}"
        if thinks:
            return (
                f"Does {thinks} {last} thinks {holds}?",
                f"Does {believes} {last} knows that {holds}?",
            )
        return f"Does {last} think {holds}?", f"Does {last} know that {holds}?"
    if thinks:
        return (
            f"{which} does {thinks} {last} will look for {thing}?",
            f"{which} does {thinks} {last} thinks {thing} is?",
        )
    return f"{which} will {last} look for {thing}?", f"{which} does {last} think {thing} is?"


@lru_cache(maxsize=1024)
def _leads(chain: Chain) -> tuple[str, str]:
    """ "Anne think Beth thinks" and "Anne believe that Beth believes that", short of the last."""
    if len(chain) == 1:
        return "", ""
    first, between = chain[0], chain[1:-1]
    return (
        f"{first} think" + "".join(f" {person} thinks" for person in between),
        f"{first} believe that" + "".join(f" {person} believes that" for person in between),
    )
