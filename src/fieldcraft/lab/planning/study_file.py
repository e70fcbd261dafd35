"""Moved."""

from fieldcraft.lab.plan.study_file import describe_studies as describe_studies
