"""Moved."""

from fieldcraft.terrain.paths.route_table import RouteTable as Routes
from fieldcraft.terrain.paths.route_table import best_route_entry as best_signpost
from fieldcraft.terrain.paths.route_table import build_route_table as build_routes
from fieldcraft.terrain.paths.route_table import final_approach as final_approach
from fieldcraft.terrain.paths.route_table import min_costs_from_hubs as least_walks
from fieldcraft.terrain.paths.route_table import nearest_hub as nearest_hub
