"""Timers for commands, Python calls and R."""

import os
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

CORES = len(os.sched_getaffinity(0))
MARKERHOUSE = Path(sys.executable).with_name("markerhouse")
# Something that takes longer is timed once.
_REPEAT_UNDER_SECONDS, _REPEAT_R_UNDER_SECONDS = 10, 1


@dataclass(frozen=True, order=True)
class Timing:
    seconds: float
    peak_gib: float | None = None


def command(*arguments, before=lambda: None, repeats=3, env=None):
    """The median time of a whole command, and its peak memory."""
    peaks = []

    def once():
        # GNU time forks from a small process, so the peak is the command's alone.
        words = ["/usr/bin/time", "-f", "%M", *map(str, arguments)]
        done = subprocess.run(words, capture_output=True, text=True, env={**os.environ, **(env or {})})
        if done.returncode:
            sys.exit(f"{' '.join(words)} failed:\n{done.stderr}")
        peaks.append(int(done.stderr.split()[-1]) / 2**20)

    return Timing(call(once, before, repeats).seconds, max(peaks))


def call(function, before=lambda: None, repeats=3):
    def once():
        before()
        started = time.perf_counter()
        function()
        return time.perf_counter() - started

    return Timing(_median_of(once, repeats))


def _median_of(timed, repeats=3, under=_REPEAT_UNDER_SECONDS):
    times = [timed()]
    while len(times) < repeats and times[0] < under:
        times.append(timed())
    return statistics.median(times)


def in_r(folder, *arguments, script="peers.R", quantile_threads=CORES):
    """The seconds that a task of an R script takes, R's own start-up aside."""
    words = ["Rscript", Path(__file__).with_name(script), folder, *arguments]
    env = {**os.environ, "BENCH_CORES": str(CORES), "R_THREADS": str(quantile_threads)}

    def once():
        done = subprocess.run(words, capture_output=True, text=True, env=env)
        if done.returncode:
            sys.exit(f"R failed on {arguments[0]}:\n{done.stderr}")
        return float(done.stdout.split()[-1])

    return _median_of(once, under=_REPEAT_R_UNDER_SECONDS)


def in_turns(*sides, turns=3):
    """Each side's median. The sides take turns, so that a change in the host's speed touches all."""
    results = zip(*[[side() for side in sides] for _ in range(turns)], strict=True)
    return [sorted(own)[turns // 2] for own in results]


def row(workload, work, door, ours, peer_seconds=None, remark=""):
    ratio = f"{peer_seconds / ours.seconds:.1f}" if peer_seconds else ""
    peer = f"{peer_seconds:.3g}" if peer_seconds else ""
    peak = f"{ours.peak_gib:.2f}" if ours.peak_gib else ""
    print(
        f"| {workload} | {work} | {door} | {ours.seconds:.3g} | {peer} | {ratio} | {peak} | {remark} |",
        flush=True,
    )
