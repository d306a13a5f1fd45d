"""The papers' tables and figures, made again and set beside the published ones."""
