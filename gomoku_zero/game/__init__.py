"""Rules, line patterns, the compiled board, `Game`, notation and records."""
