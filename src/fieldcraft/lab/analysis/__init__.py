"""From a stream of matches to findings. Nothing here keeps the matches themselves."""
