"""A stand-in for the writer of .brain files."""

import json

from fieldcraft.brains.ir import Program


def brain_bytes(program: Program) -> bytes:
    parameters = {name: parameter.value for name, parameter in program.parameters.items()}
    return json.dumps({"parameters": parameters, "lines": [line.text for line in program.lines]}).encode()
