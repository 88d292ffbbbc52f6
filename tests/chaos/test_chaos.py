"""A short run of scripts/chaos."""

from tests.chaos.run import FAULTS, run


def test_every_kind_of_fault(tmp_path):
    assert run(tmp_path, len(FAULTS), seed=1) == []
