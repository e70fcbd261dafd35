"""Moved."""

from fieldcraft.cli.options import BasicSettingsFlags as BasicSettingsFlags
from fieldcraft.cli.options import MapReaderFlags as ReadingFlags
from fieldcraft.cli.options import RunFlags as RunFlags
from fieldcraft.cli.options import ScheduleFlags as ScheduleFlags
from fieldcraft.cli.options import SettingsFlags as SettingsFlags
from fieldcraft.cli.options import expand_flag_groups as expanding
