"""The token attributes that the components predict."""

# The parts of a tagger's joint label, in their fixed order.
TAGGER_ATTRS = ("pos", "tag", "morph")
PREDICTED_ATTRS = (*TAGGER_ATTRS, "lemma")
# The morph of a word that has no features. The empty string is a missing value.
EMPTY_MORPH = "_"
UD_TAGS = frozenset(
    {
        *("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON"),
        *("PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"),
        "CONJ",  # UD version 1
    }
)
