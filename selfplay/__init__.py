"""Games of the network against itself, turned into training samples."""
