"""BubbleStorm (Terpstra and others, 2007): data and queries meet on random peers of a random graph."""
