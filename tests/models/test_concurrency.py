import signal
import threading
import time
from itertools import count, islice

import pytest

from tomworld.models import concurrency
from tomworld.models.concurrency import Pool


def drained(results, kind):
    seen = []
    with pytest.raises(kind) as caught:
        for result in results:
            seen.append(result)
    return seen, caught.value


def test_results_are_in_order_and_calls_overlap():
    together = threading.Barrier(4, timeout=10)

    def work(n):
        together.wait()
        time.sleep((3 - n % 4) / 500)
        return n * n

    with Pool(4) as pool:
        assert list(pool.map(work, range(12))) == [n * n for n in range(12)]


def test_an_endless_input_is_read_only_a_little_ahead():
    numbers = count()
    with Pool(2) as pool:
        assert list(islice(pool.map(str, numbers, ahead=3), 5)) == list("01234")
    assert next(numbers) <= 5 + 2 * 3


@pytest.mark.parametrize(("allow_gaps", "kept"), [(False, [0]), (True, [0, 2])])
def test_finished_work_is_handed_over_before_the_error(allow_gaps, kept):
    together, begun = threading.Barrier(3, timeout=10), []

    def work(n):
        begun.append(n)
        together.wait()
        if n == 1:
            raise ValueError("one")
        time.sleep(0.2)
        return n

    with Pool(3) as pool:
        seen, error = drained(pool.map(work, range(99), allow_gaps=allow_gaps), ValueError)
    assert (seen, str(error), sorted(begun)) == (kept, "one", [0, 1, 2])


def test_all_that_a_failing_input_gave_is_finished():
    def items():
        yield from range(5)
        raise OSError

    with Pool(2) as pool:
        assert drained(pool.map(lambda n: time.sleep(0.01) or n, items()), OSError)[0] == [
            *range(5)
        ]


def test_stop_hands_over_what_has_begun():
    begun, seen = [], []
    with Pool(2) as pool:
        for n in pool.map(
            lambda n: begun.append(n) or time.sleep(0.02) or n, count(), allow_gaps=True
        ):
            seen.append(n)
            pool.stop()
    assert seen == sorted(begun)


def test_ctrl_c_keeps_what_is_ready_and_does_not_wait(monkeypatch):
    monkeypatch.setattr(concurrency, "TICK_SECONDS", 0.2)
    release, ended = threading.Event(), []

    def work(n):
        if n == 0:
            release.wait(30)
        ended.append(n)
        return n

    def results():
        with Pool(3) as pool:
            interrupt = lambda: signal.raise_signal(signal.SIGINT)  # noqa: E731
            yield from pool.map(work, range(3), allow_gaps=True, on_wait=interrupt)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        assert drained(results(), KeyboardInterrupt)[0] == [1, 2]
        assert 0 not in ended
    finally:
        signal.signal(signal.SIGINT, previous)
        release.set()


def test_an_error_waits_for_work_that_has_begun_and_drops_the_rest():
    together, ended = threading.Barrier(3, timeout=10), []
    with pytest.raises(ValueError), Pool(2) as pool:
        for n in range(9):
            pool.submit(lambda n: (together.wait(), time.sleep(0.2), ended.append(n)), n)
        together.wait()
        raise ValueError
    assert sorted(ended) == [0, 1]


@pytest.mark.parametrize("threads", [1, 3])
def test_submitted_work_is_collected_later(threads):
    with Pool(threads) as pool:
        waiting = [pool.submit(lambda n: 6 // n, n) for n in (1, 0, 3)]
        assert (waiting[2](), waiting[0]()) == (2, 6)
        with pytest.raises(ZeroDivisionError):
            waiting[1]()
