"""Speed and memory as ratios to peers. Run one with `python -m benchmarks.NAME`."""
