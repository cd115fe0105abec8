"""Benchmarks of Ocula beside its peers. scripts/bench builds what they need and runs them."""
