"""The Play tab."""

from ..tabs import Tab


class PlayTab(Tab):
    pass
