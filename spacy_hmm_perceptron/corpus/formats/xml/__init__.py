"""XML as input: its text is tagged, and vertical output keeps its elements."""

import re

from ..base import Format
from .reader import read_xml_chunks

# A chat log also starts with a name in angle brackets, but has no end tags.
_START_OF_XML = re.compile(
    r"\s*<(?:\?xml|!--|(?i:!doctype)|[\w:.-]+\s+[\w:.-]+=|(?s:[\w:.-]+>.*</))"
)

FORMATS = (
    Format(
        "xml",
        (".xml", ".tei", ".xhtml"),
        "XML",
        read_chunks=read_xml_chunks,
        detect=_START_OF_XML.match,
    ),
)
