"""Keeping an agent's thoughts from the person who plays against it, in a game that hides things from one side."""

import dataclasses

from ...session import Snapshot

WITHHELD = "The other player's search is not shown, since it could show what is hidden from you."


def without_secrets(snapshot: Snapshot) -> Snapshot:
    """No page is given a search that the person may not see. What reads the recording must check for itself."""
    if not snapshot.is_search_secret:
        return snapshot
    return dataclasses.replace(snapshot, decision=None, opinions=(), search_step=None, thinkers=())
