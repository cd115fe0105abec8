"""Programs that fork. Each runs in a process of its own, and fails by raising."""

import asyncio
import gc
import multiprocessing
import os
import sys
import threading
import time

import numpy as np
import pytest

import ocula
import ocula.cv
from harness import live_feed

FORK = multiprocessing.get_context("fork")
client = ocula.Client(timeout=100)


def filled(value):
    return np.full((700, 900), value, np.uint8)


def eroded(value):
    return client.morphology(filled(value), "erode")


def values_in(array):
    return {int(array.min()), int(array.max())}


def start(work, *arguments):
    child = FORK.Process(target=work, args=arguments, daemon=True)
    child.start()
    return child


def finish(*children):
    for child in children:
        child.join(100)
        assert child.exitcode == 0


def erode_own_number(number, count=20):
    held = [eroded(number) for _ in range(count)]
    assert all(values_in(each) == {number} for each in held)
    return held[-1]


def expect_refusal():
    with pytest.raises(ocula.FailedPreconditionError, match="spawn"):
        eroded(1)
    with pytest.raises(ocula.FailedPreconditionError, match="spawn"):
        ocula.Client().info()


def check_each_worker_gets_its_own_results():
    eroded(0)
    with FORK.Pool(4) as pool:
        results = pool.map_async(erode_own_number, range(1, 9))
        erode_own_number(99)
        assert [values_in(each) for each in results.get(100)] == [{i} for i in range(1, 9)]


def check_a_client_that_was_never_used_works_everywhere():
    finish(*(start(erode_own_number, i, 3) for i in (1, 2)))
    erode_own_number(3, 3)


def check_a_result_never_changes_in_the_child():
    held = [eroded(7)]
    parent_has_gone_on = FORK.Event()

    def keep():
        parent_has_gone_on.wait(100)
        erode_own_number(8, 3)
        assert values_in(held[0]) == {7}

    child = start(keep)
    held.clear()
    gc.collect()
    for value in range(20, 40):
        assert values_in(eroded(value)) == {value}
    client.close()
    parent_has_gone_on.set()
    finish(child)


def check_writes_stay_in_the_process_that_makes_them():
    result, scratch = eroded(7), client.empty((700, 900))
    scratch[:] = 9
    both_have_written = FORK.Barrier(2)

    def write(rows, value):
        result[rows] = scratch[rows] = value
        both_have_written.wait(100)
        for array, rest in ((result, 7), (scratch, 9)):
            assert np.unique(array).tolist() == [value, rest]
            assert np.array_equal(client.morphology(array, "erode", iterations=0), array)

    child = start(write, np.s_[:300], 1)
    write(np.s_[400:], 2)
    finish(child)


def check_a_child_that_closes_leaves_its_parents_client_open():
    held = eroded(5)
    finish(start(client.close))
    if (pid := os.fork()) == 0:
        sys.exit()  # Unlike a worker's exit, this runs every finaliser.
    assert os.waitpid(pid, 0)[1] == 0
    client.retries = 0
    erode_own_number(6, 3)
    assert values_in(held) == {5}


def check_children_may_fork_in_turn():
    def generation(number):
        held = erode_own_number(number, 2)
        if number < 3:
            if (pid := os.fork()) == 0:
                generation(number + 1)
                os._exit(0)
            erode_own_number(number + 10, 5)
            assert os.waitpid(pid, 0)[1] == 0
        assert values_in(held) == {number}

    generation(1)


def check_each_matcher_sees_its_own_images():
    def rows(value):
        return np.full((2, 8), value, np.float32)

    def seen():
        (matches,) = matcher.knnMatch(rows(0)[:1], k=20)
        return sorted({(match.imgIdx, match.distance / 8) for match in matches})

    def add_one(value):
        if value:
            matcher.add([rows(value)])
            matcher.train()
        all_have_added.wait(100)
        assert seen() == [(0, 1), (1, 2), (2, value)][: 3 if value else 2]

    matcher = ocula.cv.BFMatcher(ocula.cv.NORM_L1)
    matcher.add([rows(1), rows(2)])
    matcher.train()
    all_have_added = FORK.Barrier(4)
    children = [start(add_one, value) for value in (0, 10, 20)]
    add_one(30)
    finish(*children)
    assert len(list(client.collections())) == 1
    assert seen() == [(0, 1), (1, 2), (2, 30)]


def check_forks_amid_other_threads_calls():
    stop, failures = threading.Event(), []

    def call_on(number):
        try:
            while not stop.is_set():
                erode_own_number(number, 2)
                client.info()
        except BaseException as error:
            failures.append(error)

    def work_or_be_refused(number):
        try:
            erode_own_number(number, 2)
        except ocula.FailedPreconditionError:  # A call took over a second.
            expect_refusal()

    eroded(0)
    threads = [threading.Thread(target=call_on, args=[i]) for i in (101, 102, 103)]
    for thread in threads:
        thread.start()
    try:
        for number in range(25):
            time.sleep(number / 2000)
            finish(start(work_or_be_refused, number))
    finally:
        stop.set()
        for thread in threads:
            thread.join()
    assert failures == []


def check_a_fork_during_a_stream_is_refused_and_harmless():
    frames = [filled(i)[:64, :64] for i in range(3)]

    def in_child():
        expect_refusal()
        with pytest.raises(ocula.FailedPreconditionError, match="belongs to the process"):
            next(flows)

    with live_feed(*frames[:2]) as (feed, add):
        flows = client.flow_stream(feed, levels=0, iterations=1)
        next(flows)
        finish(start(in_child))
        add(frames[2]), add(None)
        assert len(list(flows)) == 1
    finish(start(erode_own_number, 1, 2))


def check_a_stream_that_has_not_started_may_be_read_in_a_child():
    eroded(0)
    flows = client.flow_stream([filled(i)[:64, :64] for i in range(3)], levels=0, iterations=1)

    def read():
        assert len(list(flows)) == 2

    finish(start(read))
    read()


def check_a_list_of_servers_is_followed_anew():
    global client
    client = ocula.Client(f"{client.address},{client.address}")
    eroded(0)
    finish(*(start(erode_own_number, i, 3) for i in (1, 2)))
    erode_own_number(3, 3)


def check_an_open_asyncio_client_has_children_refused():
    async def fork_while_open():
        async with ocula.AsyncClient() as other:
            await other.info()
            finish(start(expect_refusal))
            assert values_in(await other.morphology(filled(4), "erode")) == {4}

    asyncio.run(fork_while_open())
    finish(start(erode_own_number, 1, 2))


if __name__ == "__main__":
    globals()[sys.argv[1]]()
