"""The loop that turns self-play samples into a stronger network."""
