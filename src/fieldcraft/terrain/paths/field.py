"""Moved."""

from fieldcraft.terrain.paths.flow_field import HEADING_SCALE as HEADING_SCALE
from fieldcraft.terrain.paths.flow_field import FlowField as Field
from fieldcraft.terrain.paths.flow_field import FlowFieldSolver as FieldSolver
from fieldcraft.terrain.paths.flow_field import Heading as Heading
