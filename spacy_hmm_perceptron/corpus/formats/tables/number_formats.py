"""Finding the cells of a workbook that show a number otherwise than as it is stored."""

import re
from collections import defaultdict
from xml.etree import ElementTree
from zipfile import ZipFile

# General, a whole number, and text.
_PLAIN_FORMAT_IDS = frozenset({"0", "1", "49"})
_PLAIN_FORMAT_CODES = frozenset({"general", "0", "@"})
_CELL = rb'<(?:\w+:)?c (?=[^>]*\bs="(?:%b)")(?=[^>]*\br="([A-Z]+)([0-9]+)")'


def find_formatted_cells(archive: ZipFile, sheet_name: str) -> dict[int, list[int]]:
    """By row number, the indices of the columns whose format is one such as `0%` or `000`."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    plain_ids = _PLAIN_FORMAT_IDS | {
        item.get("numFmtId")
        for item in styles.iterfind("{*}numFmts/*")
        if item.get("formatCode", "").lower() in _PLAIN_FORMAT_CODES
    }
    style_ids = [
        b"%d" % index
        for index, style in enumerate(styles.iterfind("{*}cellXfs/*"))
        if style.get("numFmtId", "0") not in plain_ids
    ]
    cells = defaultdict(list)
    data = archive.read(_find_sheet_path(archive, sheet_name)) if style_ids else b""
    for letters, row_number in re.findall(_CELL % b"|".join(style_ids), data):
        numbers = (26**power * (letter - ord("@")) for power, letter in enumerate(letters[::-1]))
        cells[int(row_number)].append(sum(numbers) - 1)
    return cells


def _find_sheet_path(archive: ZipFile, sheet_name: str) -> str:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/*")
    attributes = {sheet.get("name"): sheet.attrib for sheet in sheets}[sheet_name]
    key = {name.rpartition("}")[2]: value for name, value in attributes.items()}["id"]
    relations = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = {relation.get("Id"): relation.get("Target", "") for relation in relations}[key]
    return target[1:] if target.startswith("/") else f"xl/{target}"
