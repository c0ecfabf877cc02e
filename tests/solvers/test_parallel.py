import time
import warnings
from threading import Barrier, Event, get_ident

import pytest

from sparsenmf.progress import announce, told_to
from sparsenmf.solvers.parallel import in_order, together

PATIENCE = 60  # seconds, after which a test that hangs has failed


@pytest.mark.parametrize("threads", [2, 5])
def test_threads_keep_the_order_and_pass_on_a_failure(threads):
    assert in_order(lambda n: time.sleep(n % 3 / 1000) or n, range(40), threads) == list(range(40))
    for failing in range(8):
        with pytest.raises(ZeroDivisionError):
            in_order(lambda n, at=failing: time.sleep(0.001) or 1 / (n - at), range(8), threads)


def test_a_stage_gets_the_thread_that_the_other_has_left():
    both = Barrier(2, timeout=PATIENCE)

    def meet(_):
        both.wait()
        return get_ident()

    first, threads = together(lambda: "done", lambda: in_order(meet, range(2), 2), 2)
    assert first == "done" and len(set(threads)) == 2


def test_two_busy_stages_use_no_more_threads_than_they_were_given():
    def stage():
        return in_order(lambda _: time.sleep(0.001) or get_ident(), range(30), 3)

    first, second = together(stage, stage, 3)
    assert len({*first, *second}) <= 3


@pytest.mark.parametrize("threads", [1, 2])
def test_the_first_stages_failure_wins_even_if_it_comes_later(threads):
    with pytest.raises(ZeroDivisionError):
        together(lambda: time.sleep(0.05) or 1 / 0, lambda: {}["absent"], threads)


def test_a_failure_ends_the_other_stage_and_its_helpers():
    all_at_work = Barrier(3, timeout=PATIENCE)
    abandoned = [Event(), Event()]

    def endless(place):
        all_at_work.wait()
        try:
            while True:
                in_order(time.sleep, [0.001], 1)
        finally:
            abandoned[place].set()

    with pytest.raises(ZeroDivisionError):
        together(lambda: all_at_work.wait() / 0, lambda: in_order(endless, range(2), 3), 3)
    assert all(each.wait(PATIENCE) for each in abandoned)


def test_stages_are_announced_and_leave_the_filters_of_warnings_alone():
    heard = []
    filters = list(warnings.filters)
    with told_to(heard.append):
        together(lambda: announce("fitting"), lambda: warnings.simplefilter("always"), 2)
    assert heard == ["fitting"] and warnings.filters == filters
