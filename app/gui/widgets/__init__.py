"""Widgets that several tabs share. They show plain states and decisions, and know no session or controller."""
