"""Turns files, as people have them, into rows."""

from runs.sources.item_files.formats import SUFFIXES, read_rows
from runs.sources.item_files.rows import PASTED, Reading, Row, Upload, check_size

__all__ = ["PASTED", "SUFFIXES", "Reading", "Row", "Upload", "check_size", "read_rows"]
