"""The parts of the quality suite, which `benchmarks.suite` runs."""
