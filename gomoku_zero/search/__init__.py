"""Alpha-beta, threat search and Monte Carlo tree search."""
