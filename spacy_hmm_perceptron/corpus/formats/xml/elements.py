"""What each element of TEI, XHTML and other vocabularies does to the text around it."""

from collections.abc import Mapping
from enum import Enum, auto


class Kind(Enum):
    """The part that an element plays."""

    BLOCK = auto()  # No sentence crosses its tags.
    INLINE = auto()
    SEPARATOR = auto()  # It stands for a space.
    TOKEN = auto()
    SENTENCE = auto()
    NOTE = auto()  # Its text follows the sentence that it interrupts.
    ALTERNATIVES = auto()  # One of its children is the text, and the others are unchosen.
    UNCHOSEN = auto()
    METADATA = auto()


def _create_vocabulary(**names: str) -> frozendict[str, Kind]:
    return frozendict({name: Kind[kind] for kind, text in names.items() for name in text.split()})


# By local name, in lower case. An element that is not listed is inline amid its parent's text, and
# otherwise a block.
TEI = _create_vocabulary(
    BLOCK="ab argument back body byline castgroup castitem castlist cell closer dateline div div1 "
    "div2 div3 div4 div5 div6 div7 doctitle epigraph figure floatingtext front group head item l "
    "lg list opener p postscript row salute signed sp speaker table text titlepage titlepart "
    "trailer u",
    INLINE="abbr add addname anchor cl corr damage distinct emph ex expan foreign forename g "
    "genname geogname gloss hi index lem measure mentioned mw namelink num orgname orig persname "
    "phr placename ptr rb rdg rdggrp ref reg restore rolename rs ruby sic socalled subst supplied "
    "surname surplus term unclear",
    SEPARATOR="cb gap gb lb milestone pause pb space",
    TOKEN="c pc w",
    SENTENCE="s",
    NOTE="note stage",
    ALTERNATIVES="app choice",
    UNCHOSEN="del",
    METADATA="desc facsimile figdesc formula fs fw interp interpgrp rt spangrp standoff teiheader",
)
XHTML = _create_vocabulary(
    BLOCK="address article aside blockquote body caption dd details div dl dt fieldset figcaption "
    "figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main nav ol option p pre "
    "section summary table tbody td tfoot th thead tr ul",
    INLINE="a abbr acronym b bdi bdo big cite code data dfn em font i ins kbd mark q rb ruby s "
    "samp small span strike strong sub sup time tt u var wbr",
    SEPARATOR="br img",
    UNCHOSEN="del",
    METADATA="head math noscript rp rt script style svg template",
)
OTHER = _create_vocabulary(
    BLOCK="p", SEPARATOR="br lb tab", TOKEN="pc w", SENTENCE="s", METADATA="teiheader"
)
_VOCABULARIES = frozendict(dict.fromkeys(("tei", "tei.2", "teicorpus", "bncdoc"), TEI), html=XHTML)
# Of the children of `choice` or `app`, the first that has such a name is chosen, or else the first.
PREFERRED_ALTERNATIVES = frozenset({"corr", "reg", "expan", "lem"})


def choose_vocabulary(
    local_name: str, attributes: Mapping[str, str], inherited: Mapping[str, Kind]
) -> Mapping[str, Kind]:
    """The vocabulary of an element and its content."""
    namespace = attributes.get("xmlns", "")
    if "tei-c.org" in namespace or namespace.endswith("/xhtml"):
        return XHTML if namespace.endswith("/xhtml") else TEI
    return _VOCABULARIES.get(local_name, inherited)
