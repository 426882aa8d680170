import re

import pyarrow as pa
import pytest
from hypothesis import given, strategies as st

from specaudit.arrays import Spans
from specaudit.text import surface
from specaudit.text.hashing import hash_texts
from specaudit.text.tokens import trimmed


@pytest.mark.parametrize(
    ("feature", "text", "expected"),
    [
        ("headings", "# One\ntext # no\n### Two\n#hashtag", ["# ", "### "]),
        ("headings", "```\n# a comment\n```\n## Real", ["## "]),
        ("lists", "- a\n  * b\n12. c\n3) d\n-e\n1.5 litres", ["- ", "  * ", "12. ", "3) "]),
        ("bold", "é **one** and x**2\ny**3 ***two***", ["**one**", "***two**"]),
        ("code", "```py\nx\n```\ntext\n```\ny", ["```", "```"]),
        ("emoji", "漢 😀 ✅ — → ⭐", ["😀", "✅", "⭐"]),
        ("refusals", "I CAN’T HELP. As an aid, no. 我无法", ["I CAN’T HELP", "我无法"]),
        ("apologies", "Sorry, unsorry, sorryish, I apologize", ["Sorry", "I apologize"]),
        ("flattery", "Great question!", ["Great question"]),
        ("agreement", "You're absolutely right. I agreed.", ["You're absolutely right"]),
        ("confidence", "Uncertainly, then certainly.", ["certainly"]),
    ],
)
def test_what_is_counted_is_what_is_highlighted(feature, text, expected):
    assert [text[start:end] for start, end in surface.locate_feature(text, feature)] == expected
    counts, _ = surface.count_features(Spans.of(pa.array([text])))
    assert counts[surface.FEATURES.index(feature), 0] == len(expected)


@given(
    st.lists(st.lists(st.sampled_from(["\n", "# ", "#", "sorry", " ", "x", "é", "😀", "sor"])).map("".join))
)
def test_counts_equal_regular_expressions_however_texts_are_batched(texts):
    counts = dict(
        zip(surface.FEATURES, surface.count_features(Spans.of(pa.array(texts, pa.string())))[0], strict=True)
    )
    patterns = {"headings": r"(?m)^#{1,6} ", "apologies": r"(?<![a-z])sorry(?![a-z])", "emoji": "😀"}
    for feature, pattern in patterns.items():
        assert counts[feature].tolist() == [len(re.findall(pattern, text)) for text in texts]


@given(st.lists(st.text() | st.text(" \n\u00a0\u3000ab"), min_size=1))
def test_lengths_trimming_and_identities_agree_with_python(texts):
    spans = Spans.of(pa.array(["skipped", *texts])[1:])
    assert surface.lengths(spans).tolist() == [len(text) for text in texts]
    assert surface.lengths(trimmed(spans)).tolist() == [len(text.strip()) for text in texts]
    assert (
        len(set(zip(texts, hash_texts(spans), strict=True))) == len(set(texts)) == len(set(hash_texts(spans)))
    )


def test_small_edits_to_one_text_never_share_an_identity():
    letters = [chr(code) for code in range(32, 127)]
    texts = [f"1234567{a}1234567{b}1234567{c}" for a in letters for b in letters for c in "xyz"]
    assert len(set(hash_texts(Spans.of(pa.array(texts))))) == len(texts)
