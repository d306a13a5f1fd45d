"""Training and demonstrating in the background, for the window. Nothing here imports Qt; torch waits for DQN."""
