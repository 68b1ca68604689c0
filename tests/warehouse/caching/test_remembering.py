from contextlib import closing

import duckdb
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from markerhouse.warehouse.caching.bounded_memory import BoundedMemory
from markerhouse.warehouse.caching.brief_reader import BriefReader, ChangedError, file_state
from markerhouse.warehouse.caching.remembering import RecentMatrices, RememberingStore
from markerhouse.warehouse.cohort import Cohort
from markerhouse.warehouse.connection import reading


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 60_000))))
def test_memory_stays_within_its_room_and_keeps_the_latest(entries):
    memory = BoundedMemory(100_000)
    for key, size in entries:
        memory.put(key, size, size)
        assert sum(memory.get(each) or 0 for each in range(10)) <= memory.used_bytes <= 100_000
        assert memory.get(key) is not None or size > 48_000


def test_memory_forgets_what_was_used_longest_ago():
    memory = BoundedMemory(100_000)
    for key in "abac":
        memory.get(key) or memory.put(key, key, 40_000)
    assert [memory.get(key) for key in "abc"] == ["a", None, "c"]


def test_what_was_read_needs_the_file_no_more_and_nothing_mixes_two_states(loaded):
    with reading(loaded.path) as store:
        genes = Cohort(store, "a").genes()
        expected = Cohort(store, "a").values(genes)
    with closing(BriefReader(loaded.path)) as reader:
        store = RememberingStore(reader, file_state(loaded.path), BoundedMemory(2**24))
        cohort = Cohort(store, "a", cache=RecentMatrices(store, BoundedMemory(2**24)))
        np.testing.assert_array_equal(cohort.values(genes), expected)
        with pytest.raises(duckdb.Error, match="read-only"):
            store.execute("DELETE FROM clinical")
        loaded.drop("a")
        np.testing.assert_array_equal(cohort.values(genes[7:9]), expected[7:9])
        with pytest.raises(ChangedError):
            cohort.outcomes("os")
