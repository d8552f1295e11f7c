"""Every figure in the manual is measured here. `python -m benchmarks` lists the benchmarks."""
