"""The Demonstrations tab, and the Play tab's Record button."""
