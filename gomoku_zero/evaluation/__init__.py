"""What a position is worth: line patterns and networks behind one interface."""
