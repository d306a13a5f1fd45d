"""The Editor tab: a game's rules and levels, beside the game itself."""
