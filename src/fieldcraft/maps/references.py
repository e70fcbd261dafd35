"""Moved."""

from fieldcraft.maps.referenced_files import files_of_map as files_of_map
from fieldcraft.maps.referenced_files import check_overwrite as refuse_to_replace
