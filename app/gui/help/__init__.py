"""The Help menu: the tour, the manual and the glossary."""
