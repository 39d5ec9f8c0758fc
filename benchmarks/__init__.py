"""Speed and accuracy beside established packages. Run `python -m benchmarks`."""
