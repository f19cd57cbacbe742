import json
import os
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_hmm_perceptron.corpus.errors import CorpusError
from spacy_hmm_perceptron.corpus.files import streams
from spacy_hmm_perceptron.corpus.formats import read_sentences

from ...helpers import run_cli
from ..tagging import tag_content, tag_to_records


def tag_xml(directory, content, **settings):
    """The lines of the vertical output, without `<text>` and glue, joined by spaces."""
    output = tag_content(directory, content, "a.xml", "vertical", columns=("word",), **settings)
    return " ".join(line for line in output.split("\n")[1:-2] if line != "<g/>")


def list_elements(root):
    return [
        (element.tag, element.attrib) for element in root.iter() if element.tag not in ("s", "g")
    ]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            "<r><l>Good morn,</l><l>sir</l></r>",
            "<r> <l> <s> Good morn , </s> </l> <l> <s> sir </s> </l> </r>",
        ),
        ("<p>The <hi>big</hi> dog</p>", "<p> <s> The <hi> big </hi> dog </s> </p>"),
        ("<p><x>The</x> <i>dog</i></p>", "<p> <s> <x> The </x> <i> dog </i> </s> </p>"),
        (
            "<p>So <q>Go. Now</q> he</p>",
            "<p> <s> So </s> <q> <s> Go . </s> <s> Now </s> </q> <s> he </s> </p>",
        ),
        ("<p><s n='1'>Go. Now</s></p>", '<p> <s n="1"> Go . Now </s> </p>'),
        ("<p>a<br/>b<!-- c --><![CDATA[ < ]]></p>", "<p> <s> a <br/> b &lt; </s> </p>"),
        ("<p a='\"&#10;&lt;'></p>", '<p a="&quot;&#10;&lt;"/>'),
        ("<!DOCTYPE p [<!ENTITY e 'thé'>]><p>&e;</p>", "<p> <s> thé </s> </p>"),
    ],
)
def test_elements_are_kept_around_sentences(tmp_path, content, expected):
    assert tag_xml(tmp_path, content) == expected


TEXTS = st.sampled_from(["Go. ", "a b", " ", "Now", "! It", "\n"])
CONTENTS = st.recursive(
    TEXTS,
    lambda children: st.builds(
        "<{0}>{1}</{0}>".format, st.sampled_from(["p", "hi", "x"]), st.lists(children).map("".join)
    ),
)


@given(st.lists(CONTENTS))
def test_any_nesting_gives_well_formed_output(tmp_path_factory, contents):
    content = f"<r>{''.join(contents)}</r>"
    source = ElementTree.fromstring(content)
    output = ElementTree.fromstring(tag_xml(tmp_path_factory.getbasetemp(), content))
    assert list_elements(output) == list_elements(source)
    sentences = "".join([*sentence.itertext() for sentence in output.iter("s")])
    assert "".join(sentences.split()) == "".join("".join(source.itertext()).split())


@pytest.mark.parametrize("read_bytes", [3, 1 << 20])
def test_offsets_are_those_in_the_file(tmp_path, monkeypatch, read_bytes):
    monkeypatch.setattr(streams, "READ_BYTES", read_bytes)
    content = "\ufeff<r é='é'>\r\n<p>Thé <b>R&amp;D</b>\r\n&#233;<!-- é --> x&#233;</p></r>"
    (record,) = tag_to_records(tmp_path, content, "a.xml")
    assert record["words"] == ["Thé", "R&D", "é", "xé"]
    sources = [content[start:stop] for start, stop in record["offsets"]]
    assert sources == ["Thé", "R&amp;D", "&#233;", "x&#233;"]


@pytest.mark.parametrize("encoding", ["iso-8859-1", "utf-16"])
def test_the_declared_encoding_is_used(tmp_path, encoding):
    content = f"<?xml version='1.0' encoding='{encoding}'?><p>thé noir</p>"
    (record,) = tag_to_records(tmp_path, content.encode(encoding), "a.xml")
    assert record["words"] == ["thé", "noir"]
    assert [content[start:stop] for start, stop in record["offsets"]] == record["words"]


def test_a_long_text_is_cut_between_sentences(tmp_path):
    records = tag_to_records(tmp_path, "<p>" + "We go home now. " * 10_000 + "</p>", "a.xml")
    assert [record["text"] for record in records] == ["We go home now."] * 10_000


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<r>\n<p>Go</r>", ":2: not well-formed XML .mismatched tag.*--format text"),
        (
            "<!DOCTYPE r [<!ENTITY e SYSTEM 'other.txt'>]><r>&e;</r>",
            ":1: 'other.txt' is defined outside",
        ),
        ("<!DOCTYPE r SYSTEM 'r.dtd'><r>&e;</r>", ":1: &e; is defined outside"),
        ("<?xml version='1.0' encoding='gb18030'?><r/>", ":1: give --encoding"),
        ("<r>" * 1001, ":1: elements nested more than 1,000 deep"),
    ],
)
def test_invalid_xml_is_rejected(tmp_path, content, message):
    (tmp_path / "other.txt").write_text("other")
    with pytest.raises(CorpusError, match=message):
        tag_xml(tmp_path, content)


def test_output_stays_well_formed_when_the_rest_of_a_file_is_skipped(tmp_path):
    assert tag_xml(tmp_path, "<r><p>Go</r>", skip_invalid=True) == "<r> <p> <s> Go </s> </p> </r>"


def test_hamlet_keeps_all_its_elements(tmp_path):
    path = Path(os.environ.get("NLTK_DATA", ""), "corpora", "shakespeare", "hamlet.xml")
    if not path.is_file():
        pytest.skip("set NLTK_DATA to a directory with NLTK's corpora")
    output = tag_content(tmp_path, path.read_bytes(), "hamlet.xml", "vertical")
    source = ElementTree.parse(path).getroot()
    assert list_elements(ElementTree.fromstring(output))[1:] == list_elements(source)
    words = [*sentence.words for sentence in read_sentences(tmp_path / "output.vrt")]
    assert "".join(words) == "".join("".join(source.itertext()).split())


def wrap_tei(body):
    return (
        f"<TEI><teiHeader><title>Edition</title></teiHeader><text><body>{body}</body></text></TEI>"
    )


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("<s><tok>They</tok> <tok>book.</tok> <tok>Rooms</tok></s>", ["They|book|.|Rooms"]),
        (
            wrap_tei(
                "<p>So <name><forename>Ann</forename> <surname>Vale</surname></name> left</p>"
            ),
            ["So|Ann|Vale|left"],
        ),
        (
            '<w:d xmlns:w="x"><w:p><w:r><w:t>The tr</w:t></w:r><w:r>ain</w:r></w:p></w:d>',
            ["The|train"],
        ),
        (wrap_tei('<p>the har\n <lb break="no"/>\nbour</p>'), ["the|harbour"]),
        (wrap_tei('<p>the<pb n="2"/><fw>12</fw>tide</p>'), ["the|tide"]),
        (
            "<m><name>John</name><date>Monday</date><body>We left</body></m>",
            ["John", "Monday", "We|left"],
        ),
        ("<m><b>Ann</b> <b>Vale</b> left</m>", ["Ann|Vale|left"]),
        (
            wrap_tei(
                "<p>a <choice> <sic>hrose</sic> <corr>horse</corr> </choice>s <del>x</del>ran</p>"
            ),
            ["a|horses|ran"],
        ),
        (
            wrap_tei("<p>The miller<note><p>He died.</p></note>sold it.</p>"),
            ["The|miller|sold|it|.", "He|died|."],
        ),
        (wrap_tei("<p><s>We<note>So</note> left</s><s>Go</s></p>"), ["We|left", "So", "Go"]),
        (wrap_tei("<u><seg>I will write</seg>\n<seg>Agreed</seg></u>"), ["I|will|write", "Agreed"]),
        (wrap_tei("<s><w>well-known </w><w>baker's</w><pc>.</pc></s>"), ["well-known|baker's|."]),
        (wrap_tei("<p>Yes, <w>a b</w> ran. <w>Go</w></p>"), ["Yes|,|a b|ran|.", "Go"]),
        (
            "<html><head><title>T</title></head><body><p>3&nbsp;kg <s>so</s> far</p></body></html>",
            ["3|kg|so|far"],
        ),
    ],
)
def test_each_kind_of_element(tmp_path, content, expected):
    records = tag_to_records(tmp_path, content, "a.xml")
    assert ["|".join(record["words"]) for record in records] == expected
    output = ElementTree.fromstring(
        tag_content(tmp_path, content, "a.xml", "vertical", columns=("word",))
    )
    sentences = (filter(None, "".join(x.itertext()).split("\n")) for x in output.iter("s"))
    assert list(map("|".join, sentences)) == expected


def test_given_tokens_keep_their_offsets_and_spacing(full_model):
    content = "<TEI><p>Elle parle du <w>thé vert</w><pc>!</pc></p></TEI>"
    output = run_cli("tag", full_model, "--output-format", "jsonl", stdin=content).stdout
    record = json.loads(output)
    assert (record["text"], record["multiwords"]) == ("Elle parle du thé vert!", [[2, 4, "du"]])
    assert [content[start:stop] for start, stop in record["offsets"][3:]] == ["du", "thé vert", "!"]


@pytest.mark.parametrize("read_bytes", [3, 1 << 20])
def test_several_roots_are_documents_and_attributes_have_named_characters(
    tmp_path, monkeypatch, read_bytes
):
    monkeypatch.setattr(streams, "READ_BYTES", read_bytes)
    content = '<doc city="Z&uuml;rich &amp; B">\nGo\n</doc>\n<?xml version="1.0"?>'
    content += "<doc>\nNow é\n</doc>"
    output = tag_content(tmp_path, content, "a.txt")
    assert output.count("# newdoc") == 2 and "# meta::city = Zürich & B\n" in output
    last = tag_to_records(tmp_path, content, "a.txt")[-1]
    assert (last["source_line"], content[slice(*last["offsets"][1])]) == (5, "é")


def test_an_unknown_entity_in_an_attribute_is_rejected(tmp_path):
    with pytest.raises(CorpusError, match="&e; is defined outside"):
        tag_xml(tmp_path, "<r a='&e;'/>")


def test_an_unknown_encoding_can_be_skipped(tmp_path):
    content = "<?xml version='1.0' encoding='x'?><r>Go</r>"
    assert tag_content(tmp_path, content, "a.xml", skip_invalid=True) == ""


def test_vertical_text_named_xml_is_read_as_vertical(tmp_path):
    (record,) = tag_to_records(
        tmp_path, "<text>\n<s>\nDogs\tNNS\nbark\tVBP\n</s>\n</text>\n", "a.xml"
    )
    assert record["words"] == ["Dogs", "bark"]


def test_vertical_output_is_within_the_limits_of_cwb(tmp_path):
    value, word = "&amp;é" * 20_000, "&lt;" * 20_000
    content = f'<a:r xmlns:a="x" xml:id="1" xml_id="2" src="{value}"><w>{word}</w></a:r>'
    output = tag_content(tmp_path, content, "a.xml", "vertical")
    assert max(map(len, output.encode().splitlines(keepends=True))) <= 65_534
    root = ElementTree.fromstring(output)[0]
    assert (root.tag, list(root.attrib)) == ("a_r", ["xmlns_a", "xml_id", "xml_id_", "src"])


def test_semcor_has_a_sentence_for_each_s_element(tmp_path):
    path = Path(os.environ.get("NLTK_DATA", ""), "corpora/semcor/brown1/tagfiles/br-a01.xml")
    if not path.is_file():
        pytest.skip("set NLTK_DATA to a directory with NLTK's corpora")
    expected = ["".join("".join(x.itertext()).split()) for x in ElementTree.parse(path).iter("s")]
    records = tag_to_records(tmp_path, path.read_bytes(), "a.xml")
    assert ["".join(record["words"]) for record in records] == expected
