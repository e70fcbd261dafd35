"""Moved."""

from fieldcraft.net.game_interface import TO_AREA as TO_AREA
from fieldcraft.net.game_interface import TO_ONE as TO_ONE
from fieldcraft.net.game_interface import TO_SQUAD as TO_SQUAD
from fieldcraft.net.game_interface import TO_TEAM as TO_TEAM
from fieldcraft.net.game_interface import TrueState as Player
from fieldcraft.net.game_interface import GameInterface as Port
from fieldcraft.net.game_interface import new_game_interface as new_port
