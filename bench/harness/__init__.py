"""Stillso beside its peers, on the same work. `bench/run` starts it, and docs/benchmarks.md gives the method."""
