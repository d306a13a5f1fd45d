"""The source of the pixel art in `assets/sprites`: grids of letters, and the script that turns them into images."""
