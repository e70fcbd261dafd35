"""Playing many matches, and drawing honest conclusions from them."""
