"""What every HTML report shares: the page around it, its style, and the style of its charts."""
