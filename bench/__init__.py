"""Benchmarks that start processes. Run them with scripts/bench."""
