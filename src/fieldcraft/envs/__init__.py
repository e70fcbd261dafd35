"""The bundled games as environments for reinforcement learning. docs/learning.md is the manual."""

from importlib.util import find_spec

if find_spec("pettingzoo") is None:
    raise ModuleNotFoundError(
        "fieldcraft.envs needs PettingZoo: pip install 'fieldcraft[rl]'.", name="pettingzoo"
    )

from fieldcraft.envs.batch import Batch
from fieldcraft.envs.interface import Interface
from fieldcraft.envs.parallel import Env, ctf_env, space_env

__all__ = ["Batch", "Env", "Interface", "ctf_env", "space_env"]
