"""A short run of scripts/chaos."""

from tests.chaos.run import FAULTS, run


def test_every_kind_of_fault_twice(tmp_path):
    assert run(tmp_path, 2 * len(FAULTS), seed=1) == []
