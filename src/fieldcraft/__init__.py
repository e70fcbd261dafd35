"""Fieldcraft: analyse game levels, write bots, and find out which bot is better.

The public API is listed once, in __init__.pyi. Each name is imported on first use, so that `import
fieldcraft` and `fieldcraft --help` stay quick.
"""

import lazy_loader

__version__ = "0.1.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
