"""Editing VGDL games: drafts and their files, level painting, completion and play-testing. None of it needs Qt."""
