import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from markerhouse.warehouse import matrices
from markerhouse.warehouse.caching.curated_cache import CuratedCache
from markerhouse.warehouse.cohort import Cohort
from markerhouse.warehouse.connection import reading


@pytest.mark.parametrize("keeps_reads", [False, True])
def test_values_read_ahead_are_the_stored_ones_and_are_not_read_again(loaded, monkeypatch, keeps_reads):
    monkeypatch.setattr(matrices, "_AHEAD_VALUES", 1000)
    with reading(loaded.path) as store, ThreadPoolExecutor(1) as threads:
        genes = Cohort(store, "a").genes()
        stored = Cohort(store, "a").values(genes)
        cache = CuratedCache(store, 1 << 20, keeps_reads=keeps_reads)
        cache.matrix(1).read_ahead()
        np.testing.assert_array_equal(Cohort(store, "a", cache=cache).values(genes[3:20]), stored[3:20])
        with cache.filling(["a"], threads):
            threads.submit(time.sleep, 0).result()
        monkeypatch.setattr(store, "numbers", None)
        np.testing.assert_array_equal(Cohort(store, "a", cache=cache).values(genes), stored)
