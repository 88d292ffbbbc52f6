"""The parts of `scripts/bench vectors`."""
