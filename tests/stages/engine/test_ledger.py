"""Finished runs share transactions, and are not lost to what goes wrong after them."""

import dataclasses
import signal
import threading

import pytest
from polars.testing import assert_frame_equal

from markerhouse.stages import grade
from markerhouse.stages.engine import ledger
from markerhouse.warehouse.connection import in_memory
from support.simulated import built_stages, load_simulation, public_tables, simulate


def test_results_do_not_depend_on_how_runs_are_grouped_into_commits(loaded, monkeypatch):
    load_simulation(loaded, "b", simulate("b", 2, normals=0))
    loaded.subset("part", "a", "er")
    monkeypatch.setattr(ledger, "_WAIT_SECONDS", -1)
    loaded.build("grade", "overlaps")
    one_by_one = public_tables(loaded)
    monkeypatch.setattr(ledger, "_WAIT_SECONDS", 3600)
    assert loaded.build("modes", "grade", "overlaps", force=True).height == 7
    assert public_tables(loaded) == one_by_one


def test_runs_that_wait_for_their_commit_survive_an_interruption(loaded, monkeypatch):
    def interrupted(job):
        raise KeyboardInterrupt

    monkeypatch.setattr(grade, "STAGE", dataclasses.replace(grade.STAGE, run=interrupted))
    monkeypatch.setattr(ledger, "_WAIT_SECONDS", 3600)
    with pytest.raises(KeyboardInterrupt):
        loaded.build("quartiles", "grade")
    assert built_stages(loaded) == {("quartiles", "a")}
    assert loaded.query("FROM quartile_survival").height == 60


def test_ctrl_c_during_a_statement_stays_a_keyboard_interrupt():
    with in_memory() as store, pytest.raises(KeyboardInterrupt):
        threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
        store.execute("SELECT sum(hash(range)) FROM range(2_000_000_000)")


def test_rows_that_wait_for_their_commit_read_as_they_will_be_stored(loaded, monkeypatch):
    seen = []

    def look(job):
        seen.append(job.result("mode_fits", cohort="a").sort("gene"))
        return {}

    monkeypatch.setattr(grade, "STAGE", dataclasses.replace(grade.STAGE, run=look))
    monkeypatch.setattr(ledger, "_WAIT_SECONDS", 3600)
    for method in ("fit", "tails"):
        loaded.set("a", {"modes.method": method})
        loaded.build("grade")
        assert_frame_equal(seen.pop(), loaded.query("FROM mode_fits ORDER BY gene"), check_exact=True)
