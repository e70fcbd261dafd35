"""One module for each map file format, with its reader and any writer.

To add a format, write `read_x(path, options) -> Level` in a new module and list it in `load_save._READERS`.
Most readers describe the file as `MapPart`s, and leave the rest to `WallSelection` and `build_level`.
"""
