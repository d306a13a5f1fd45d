"""What a person touches: the command line, play sessions, experiments and the window."""
