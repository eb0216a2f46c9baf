"""Stillso beside its peers, on the same work. `bench/run` starts it, and bench/README.md gives the method."""
