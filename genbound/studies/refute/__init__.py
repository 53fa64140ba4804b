"""A seeded search for a small problem on which a bound fails.

A fast batched evaluator steers differential evolution; what it finds is simplified, written as a spec, and
judged by the same exact analysis that `compare` runs.
"""
