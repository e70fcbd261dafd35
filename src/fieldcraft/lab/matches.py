"""Moved."""

from fieldcraft.lab.match import Matchup as Contest
from fieldcraft.lab.match import load_matchup as arrange
from fieldcraft.lab.match import check_team_count as check_teams
from fieldcraft.lab.match import play as play
from fieldcraft.lab.match import play_all as play_all
