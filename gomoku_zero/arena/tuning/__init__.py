"""Finding weights for `classical` by letting it play itself. `rounds` holds the loop."""
