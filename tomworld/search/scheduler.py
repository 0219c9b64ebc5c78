"""Running many searches side by side, with results that do not depend on timing."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Protocol

from tomworld.errors import PromptTooLong
from tomworld.models import Client, Reply, Request
from tomworld.models.concurrency import Pool
from tomworld.search.candidate import TOO_LONG, Calls
from tomworld.search.state import Search

LANES = 64
"""Stories under way at once. It is not tied to concurrency, which must not change a result."""


class Strategy(Protocol):
    def run(self, search: Search) -> Calls[None]:
        """Spend what is left of the search's budget. Several of these may share one search."""
        ...


def run_searches(
    searches: Iterable[Search],
    strategy: Strategy,
    client: Client,
    on_step: Callable[[Search], None],
    lanes_each: int = 1,
) -> Iterator[Search]:
    """Yields each search as it ends.

    The lanes take turns in a fixed order, on this thread. While one waits for its replies, the
    requests of all the others are in flight.
    """
    waiting = (search for search in searches for _ in range(lanes_each))
    turns: deque[tuple[Search, Calls[None], Callable[[], list[Reply]]]] = deque()
    ended: Counter[Search] = Counter()

    def lane(search: Search) -> Calls[None]:
        yield from strategy.run(search)
        ended[search] += 1
        if ended[search] == lanes_each:
            yield from search.conclude()
            search.is_over = True
            del ended[search]

    with Pool(min(client.concurrency, LANES)) as pool:
        while True:
            replies = None
            if len(turns) < LANES and (search := next(waiting, None)):
                steps = lane(search)
            elif turns:
                search, steps, result = turns.popleft()
                replies = result()
            else:
                return
            try:
                requests = next(steps) if replies is None else steps.send(replies)
                turns.append((search, steps, pool.submit(partial(complete, client), requests)))
            except StopIteration:
                pass
            finally:
                on_step(search)
            if search.is_over:
                yield search


def complete(client: Client, requests: list[Request]) -> list[Reply]:
    """The requests are about one story, which is skipped if the model cannot take it."""
    try:
        return client.complete(requests) if requests else []
    except PromptTooLong:
        return [Reply("", refusal=TOO_LONG)] * len(requests)
