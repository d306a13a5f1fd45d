"""What the planner and the path features both learn of a game: what contacts do, and what it costs to walk."""
