"""Words that a treebank corrects. UD gives them the lemma of the word that the writer meant."""

from dataclasses import replace

from .sentence import Sentence

TYPO_FEATURE = "Typo=Yes"


def remove_corrected_lemmas(sentence: Sentence) -> Sentence:
    """`sentence` without the lemmas of `Typo=Yes` words, and of all parts of `goeswith` words."""
    columns = sentence.columns
    morphs, relations = columns.get("morph", ()), columns.get("dep", ())
    if "lemma" not in columns or not (TYPO_FEATURE in "".join(morphs) or "goeswith" in relations):
        return sentence
    indices = {index for index, morph in enumerate(morphs) if TYPO_FEATURE in morph}
    for index, (relation, head) in enumerate(zip(relations, sentence.heads, strict=False)):
        if relation == "goeswith":
            indices |= {index, (head or 0) - 1}
    lemmas = ["" if index in indices else lemma for index, lemma in enumerate(columns["lemma"])]
    return replace(sentence, columns=columns | {"lemma": lemmas})
