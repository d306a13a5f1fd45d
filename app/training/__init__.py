"""Training and demonstrating in the background, for the window. Nothing here imports Qt."""
