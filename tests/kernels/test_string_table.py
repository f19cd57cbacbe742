from hypothesis import given
from hypothesis import strategies as st

from spacy_hmm_perceptron.kernels.string_table import StringTable


@given(st.lists(st.lists(st.text(st.characters(codec="utf-8"), max_size=3), max_size=20)))
def test_ids_are_dense_and_stable_while_the_table_grows(batches):
    table, expected = StringTable(), {"": 0}
    for batch in batches:
        ids = table.add_all(batch).tolist()
        assert ids == [expected.setdefault(string, len(expected)) for string in batch]
        assert [table[string_id] for string_id in ids] == batch
    assert [table[string] for string in expected] == list(range(len(table)))
