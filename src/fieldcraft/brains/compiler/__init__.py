"""From the text of a bot to IR (`compile`), and from IR to bytecode (`linker`). Imports no Numba."""
