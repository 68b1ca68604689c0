import numpy as np
from numpy.testing import assert_allclose

from markerhouse.stats.batch_levels import levelled
from markerhouse.stats.mixture.fit import fit_modes


def batches(codes):
    return [np.array(codes) == code for code in range(max(codes) + 1)]


def test_a_case_worked_by_hand():
    """s^2 is 2 and t^2 is (16 - 2) / 2, so each batch moves 7/8 of its 2 towards the mean."""
    rows = np.array(
        [[1, 3, 5, 7, 100], [1, 3, 1, 3, 100], [2, 2, 2, 2, 2], [1, 3, np.nan, np.nan, 0]], np.float32
    )
    expected = [[2.75, 4.75, 3.25, 5.25], [1, 3, 1, 3], [2, 2, 2, 2], [1, 3, np.nan, np.nan]]
    found = levelled(rows, batches([0, 0, 1, 1, -1]))
    assert_allclose(found[:, :4], expected)
    assert np.isnan(found[:, 4]).all()


def test_small_batches_that_do_not_differ_leave_real_modes():
    random = np.random.default_rng(0)
    tumors = (random.choice([-6, 0, 6], (100, 600)) + random.normal(size=(100, 600))).astype(np.float32)
    normals = random.normal(size=(100, 30)).astype(np.float32)
    for size in (1, 3, 12, 50):
        assert fit_modes(levelled(tumors, batches(np.arange(600) // size)), normals)["supported"].sum() >= 95
