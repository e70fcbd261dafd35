"""Games as environments for reinforcement learning. docs/learning.md is the manual."""

from importlib.util import find_spec

if find_spec("pettingzoo") is None:
    raise ModuleNotFoundError(
        "fieldcraft.envs needs PettingZoo: pip install 'fieldcraft[rl]'.", name="pettingzoo"
    )

from fieldcraft.envs.interface import Interface
from fieldcraft.envs.parallel import Env, ctf_env, custom_env, space_env
from fieldcraft.envs.vector_env import Batch

__all__ = ["Batch", "Env", "Interface", "ctf_env", "custom_env", "space_env"]
