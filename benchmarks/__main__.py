"""Print the benchmarks as a Markdown table."""

import argparse
from importlib import import_module

SUITES = "smoother", "regression", "lab", "dashboard", "size", "accuracy", "calibration", "load"

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"any of {', '.join(SUITES)}; all if left out")
    suites = parser.parse_args().suites or SUITES
    if unknown := set(suites) - set(SUITES):
        parser.error(f"no suite called {', '.join(unknown)}")
    print("| Work | Measured | Target | Met |\n|---|---|---|---|")
    for suite in suites:
        for result in import_module(f"benchmarks.{suite}").measure():
            met = "yes" if result.met else "**no**"
            print(f"| {result.work} | {result.measured} | {result.target} | {met} |", flush=True)
