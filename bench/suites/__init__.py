"""One module a suite. Each has `cases(data)`, which yields `bench.harness.Case` objects."""
