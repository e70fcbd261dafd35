"""Planet Pi4 (Wulffert 2011): teams of ships in an asteroid belt. Start reading at sim/engine.py."""
