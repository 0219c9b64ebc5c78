"""Running many searches side by side, with results that do not depend on timing."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Protocol

from tomworld.models import Client, Reply
from tomworld.models.concurrency import Pool
from tomworld.search.candidate import Calls
from tomworld.search.state import Search

LANES = 64
"""Hunts under way at once. It is not tied to concurrency, which must not change a result."""


class Strategy(Protocol):
    def run(self, search: Search) -> Calls[None]:
        """Spend what is left of the search's budget."""
        ...


def run_searches(
    searches: Iterable[Search],
    strategy: Strategy,
    client: Client,
    on_step: Callable[[Search], None],
) -> Iterator[Search]:
    """Yields each search as it ends.

    The searches take turns in a fixed order, on this thread. While one waits for its replies, the
    requests of all the others are in flight.
    """
    waiting = iter(searches)
    turns: deque[tuple[Search, Calls[None], Callable[[], list[Reply]]]] = deque()
    pool = Pool(min(client.concurrency, LANES))

    def advance(search: Search, steps: Calls[None], replies: list[Reply] | None) -> bool:
        try:
            requests = next(steps) if replies is None else steps.send(replies)
        except StopIteration:
            return False
        finally:
            on_step(search)
        turns.append((search, steps, pool.submit(client.complete, requests)))
        return True

    with pool:
        while True:
            if len(turns) < LANES and (search := next(waiting, None)):
                is_running = advance(search, _whole(search, strategy), None)
            elif turns:
                search, steps, replies = turns.popleft()
                is_running = advance(search, steps, replies())
            else:
                return
            if not is_running:
                yield search


def _whole(search: Search, strategy: Strategy) -> Calls[None]:
    yield from strategy.run(search)
    yield from search.conclude()
