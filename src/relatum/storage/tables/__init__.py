"""Tables as people save them. `grids` cuts a file into cells, and `columns` finds the header and the wanted columns."""

from relatum.storage.tables.layout import Column, Layout, Row
from relatum.storage.tables.table import Table, cells_of, parse_table, read_bytes, read_table, usable_rows

__all__ = ["Column", "Layout", "Row", "Table", "cells_of", "parse_table", "read_bytes", "read_table", "usable_rows"]
