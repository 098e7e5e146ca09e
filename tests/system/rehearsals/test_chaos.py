"""`make chaos`: a short run on a rig of its own, and what a seed decides."""

import itertools
import os
import re
import subprocess
import sys

import pytest

from chaos import schedule
from stack.files import CHECKOUT


def chaos(*arguments):
    folders = "deploy/local", "loadtest", "tests/system"
    paths = os.pathsep.join(str(CHECKOUT / folder) for folder in folders)
    with subprocess.Popen(
        [sys.executable, "-B", "-m", "chaos", *map(str, arguments)],
        env=os.environ | {"PYTHONPATH": paths},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as run:
        try:
            output, _ = run.communicate()
        finally:
            run.terminate()  # after a timeout; it then stops its servers
    return run.returncode, output


@pytest.mark.slow
def test_a_short_run_keeps_every_promise(pytestconfig):
    # How quickly the services answer and recover is for `make chaos` to judge, on a quiet machine.
    limits = ("--ready-within", 60, "--answer-within", 15)
    bin_dir = pytestconfig.getoption("--bin-dir")
    status, output = chaos("--bin-dir", bin_dir, "--short", "--seeds", 2, *limits)

    assert status == 0, output
    kept = re.findall(r"^(\w+) .* kept$", output, re.MULTILINE)
    further = ["fairness", "board", "guests", "presale", "stripe", "books"]
    further += ["after", "offers", "returns"]
    assert kept == [*"12345678", *further]
    assert "at once with" in output
    assert "sales that Kafka lost" in " ".join(output.split())
    for kind, target in itertools.chain(*schedule.faults_of(2, short=True)):
        assert re.search(rf"^{kind} +{target} ", output, re.MULTILINE)


def test_a_seed_fixes_the_order_the_targets_and_the_lengths():
    def plan(seed):
        return schedule.plan(seed, schedule.faults_of(seed))

    assert plan(7) == plan(7)
    assert plan(7) != plan(7 + 2 * schedule.CYCLE)  # though it has the same faults


@pytest.mark.parametrize("first", [1, 5, 1000])
def test_six_seeds_in_a_row_have_every_fault(first):
    plans = [schedule.plan(seed, schedule.faults_of(seed)) for seed in range(first, first + 6)]
    faults = [{(step.kind, step.target) for step in itertools.chain(*plan)} for plan in plans]

    assert set().union(*faults) == set(schedule.EVERY_FAULT)
    assert all(each & set(group) for each in faults for group in schedule.ALWAYS)


@pytest.mark.parametrize("short", [True, False])
def test_every_seed_has_two_faults_at_once_but_never_on_one_part(short):
    for seed in range(500):
        pairs = [names for names in schedule.faults_of(seed, short) if len(names) == 2]
        assert pairs
        for pair in pairs:
            targets = [target for _, target in pair]
            assert "services" not in targets
            for store in r"postgres|replication|hold|confirm", r"redis|sentinel":
                assert not all(re.match(store, target) for target in targets)


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["--seeds", "9-3"], "nor a range (1-20)"),
        (["--faults", "kill:everything"], "kill:kafka"),
        (["--faults", "kill:redis-master+cut:sentinel"], "they strike the same part"),
        (["--sql", "absent.sql"], "cannot read absent.sql"),
        ([], "build it first"),
    ],
)
def test_bad_input_is_named(tmp_path, monkeypatch, arguments, advice):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    status, output = chaos("--bin-dir", tmp_path, *arguments)

    assert status == 2
    assert advice in output
