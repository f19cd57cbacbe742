"""Titles that precede a name, in several languages."""

# In lower case, and without the final period. Saved taggers depend on both sets.
TITLE_ABBREVIATIONS = frozenset(
    {
        *("capt", "col", "dott", "dr", "dra", "gen", "gov", "lt", "messrs", "mgr", "mlle", "mme"),
        *("mr", "mrs", "ms", "mt", "prof", "rep", "rev", "sen", "sgt", "sra", "srta"),
    }
)
# As they are written. Some are also usual without a period.
TITLES = frozenset(
    {f"{title.capitalize()}." for title in TITLE_ABBREVIATIONS}
    | {"Dr", "Miss", "Mlle", "Mme", "Mr", "Mrs", "Ms"}
)
