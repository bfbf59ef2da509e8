"""The board in a browser and the move service: one FastAPI application and its page."""
