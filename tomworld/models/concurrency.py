"""The one way to run many calls at once: a pool of threads whose results come back in order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from functools import partial
from typing import Self, TypeVar

T = TypeVar("T")
R = TypeVar("R")

TICK_SECONDS = 0.5


class Pool:
    """A context manager. Leaving it drops the work that has not begun.

    It waits for the work that has begun, because calls in flight are paid for and their replies
    belong in the cache. Only Ctrl-C, or closing a generator that holds the pool, does not wait.
    """

    def __init__(self, threads: int) -> None:
        self.threads = threads
        self._executor = ThreadPoolExecutor(threads, thread_name_prefix="tomworld")
        self._stopped = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self.close(wait=isinstance(error, Exception | None))

    def close(self, wait: bool = True) -> None:
        self.stop()
        self._executor.shutdown(wait)

    def stop(self) -> None:
        """Begins nothing more. A `map` hands over what has begun, and then ends."""
        self._stopped = True

    def submit(self, function: Callable[[T], R], item: T) -> Callable[[], R]:
        """Starts `function(item)`. Call what it returns, once, to wait for the result.

        With one thread there is nothing to overlap, so the work is done by that later call.
        """
        if self.threads == 1:
            return partial(function, item)
        return self._executor.submit(self._run, function, item).result

    def map(
        self,
        function: Callable[[T], R],
        items: Iterable[T],
        *,
        ahead: int = 4,
        allow_gaps: bool = False,
        on_wait: Callable[[], object] = lambda: None,
    ) -> Iterator[R]:
        """Yields `function(item)` for each item, in order, reading `ahead` items for each thread.

        Once a call fails, no later one begins. The results before it are yielded, and then the
        first error is raised. With `allow_gaps`, so are the results after it that had begun, and
        on Ctrl-C those that are ready. If `items` fails, all that it gave is finished first.
        `on_wait` is called twice a second, on this thread, while a result is awaited.
        """
        pending: deque[Future[R]] = deque()
        failures: list[tuple[int, BaseException]] = []

        def attempt(index: int, item: T) -> R:
            if any(failed < index for failed, _ in failures):
                raise CancelledError
            try:
                return self._run(function, item)
            except CancelledError:
                raise
            except BaseException as error:
                failures.append((index, error))
                raise

        def collect(leave: int) -> Iterator[R]:
            while pending and (len(pending) > leave or pending[0].done()):
                while not pending[0].done() and wait([pending[0]], TICK_SECONDS).not_done:
                    on_wait()
                if not pending[0].exception():
                    yield pending.popleft().result()
                elif allow_gaps:
                    pending.popleft()
                else:
                    return

        source, source_error = enumerate(items), None
        try:
            while not (failures or self._stopped):
                try:
                    pending.append(self._executor.submit(attempt, *next(source)))
                except StopIteration:
                    break
                except Exception as error:
                    source_error = error
                    break
                yield from collect(leave=ahead * self.threads - 1)
            yield from collect(leave=0)
        except KeyboardInterrupt:
            self.stop()
            if allow_gaps:
                yield from [f.result() for f in pending if f.done() and not f.exception()]
            raise
        finally:
            for future in pending:
                future.cancel()
        if first_error := failures[0][1] if failures else source_error:
            raise first_error

    def _run(self, function: Callable[[T], R], item: T) -> R:
        if self._stopped:
            raise CancelledError
        return function(item)
