"""Openings, matches, ratings and benchmarks."""
