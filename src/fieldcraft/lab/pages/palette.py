"""Colours that stay apart for colour-blind readers, after Okabe and Ito's Color Universal Design."""

BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"
INK, MUTED, RULE, PAPER = "#1c2430", "#5d6877", "#dfe3e9", "#ffffff"

SERIES = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, INK)

_DASHES = ("-", "--", ":", "-.")


def colour(index: int) -> str:
    """For the series of that number. The colours come round again, so lines should also take `dashes`."""
    return SERIES[index % len(SERIES)]


def dashes(index: int) -> str:
    """A Matplotlib line style, which changes each time that the colours come round."""
    return _DASHES[index // len(SERIES) % len(_DASHES)]
