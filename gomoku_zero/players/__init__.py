"""Everything that can choose a move, made from a spec such as `net:ms=200`."""
