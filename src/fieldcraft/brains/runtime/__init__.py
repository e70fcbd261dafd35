"""The one runtime for every style of brain. Brains are data, so a new one compiles nothing."""
