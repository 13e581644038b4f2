"""Run from the project's root with `make bench`. docs/performance.md has the method and results."""
