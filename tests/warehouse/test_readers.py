"""Threads read matrices beside the warehouse's own statements, and leave its settings as they were."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from markerhouse.warehouse.cohort import Cohort
from markerhouse.warehouse.connection import writing

SETTINGS = "SELECT name, value FROM duckdb_settings() WHERE name IN ('threads', 'memory_limit') ORDER BY name"


def test_threads_read_the_stored_values_during_a_transaction(loaded):
    with writing(loaded.path) as store:
        cohort = Cohort(store, "a")
        stored, blocks = cohort.values(cohort.genes()), cohort.blocks()
        singles = blocks.genes[0].iter_slices(1)
        with store.scanning(3), ThreadPoolExecutor(5) as threads, store.transaction():
            read = threads.map(blocks.read, singles)
            for number in range(20):
                store.execute(f"CREATE TABLE made_{number} AS FROM clinical")
            np.testing.assert_array_equal(np.vstack([block["values"].to_numpy() for block in read]), stored)


def test_only_readers_get_little_memory(loaded):
    with writing(loaded.path) as store:
        usual = dict(store.rows(SETTINGS))
        with pytest.raises(KeyboardInterrupt), store.scanning(2):
            Cohort(store, "a").values(["DUAL1"])
            assert dict(store.connection.sql(SETTINGS).fetchall())["memory_limit"] == "30.5 MiB"
            assert dict(store.rows(SETTINGS))["memory_limit"][:3] == usual["memory_limit"][:3]
            raise KeyboardInterrupt
        assert [value[:3] for _, value in store.rows(SETTINGS)] == [value[:3] for value in usual.values()]
