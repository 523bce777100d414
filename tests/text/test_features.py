import math
from collections import Counter
from itertools import groupby

import fugashi
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kakite.text.families import KINDS, Family
from kakite.text.features import Featurizer, Recipe, count_terms
from kakite.text.normalise import normalise
from kakite.text.tokenize import tokenize
from kakite.text.vocabulary import learn_vocabulary

PHRASES = [
    "私は",
    "僕たちが",
    "温泉",
    "に行き",
    "ました",
    "ですよね",
    "。",
    " ",
    "iPhone",
    "123",
    "😀",
    "あ",
]
texts = (
    st.lists(st.sampled_from(PHRASES) | st.text(max_size=3), max_size=12)
    .map("".join)
    .map(normalise)
)
corpora = st.lists(texts, min_size=1, max_size=8)

tagger = fugashi.Tagger()


def ngrams(units, sizes, glue):
    return [glue.join(units[at : at + n]) for n in sizes for at in range(len(units) - n + 1)]


def function_runs(text):
    runs = groupby(tagger(text), key=lambda word: word.feature.pos1 in ("助詞", "助動詞"))
    return [" ".join(word.surface for word in words) for function, words in runs if function]


DEFINITIONS = {
    Family("char", 1, 3): lambda text: ngrams(f" {text} ", (1, 2, 3), ""),
    Family("word", 1, 2): lambda text: ngrams([word.surface for word in tagger(text)], (1, 2), " "),
    Family("function_run"): function_runs,
}


def defined_terms(text):
    pairs = [(family.kind, term) for family, find in DEFINITIONS.items() for term in find(text)]
    return Counter(pair for pair in pairs if pair[1].strip())


def terms_in(text, family):
    vocabulary = learn_vocabulary([family], [text], np.zeros(1, int), 1)
    return set(vocabulary.terms[family.kind])


@given(corpora, st.integers(1, 2))
def test_the_vocabulary_is_the_terms_that_enough_writers_use(corpus, floor):
    writers = np.arange(len(corpus)) // 2
    used = {(term, writers[row]) for row, text in enumerate(corpus) for term in defined_terms(text)}
    expected = {term for term, count in Counter(term for term, _ in used).items() if count >= floor}
    assert set(learn_vocabulary(list(DEFINITIONS), corpus, writers, floor)) == expected


@given(corpora, corpora, st.sampled_from(["binary", "raw", "log"]))
def test_features_equal_their_plain_definition(training, corpus, tf):
    training = [*training, "私は温泉に行きました。"]
    vocabulary = learn_vocabulary(list(DEFINITIONS), training, np.arange(len(training)), 1)
    scale = np.linspace(1, 2, len(vocabulary))
    weigh = {"binary": lambda n: 1, "raw": lambda n: n, "log": lambda n: 1 + math.log(n)}[tf]
    rows = Featurizer(Recipe(tuple(DEFINITIONS), tf), vocabulary, scale).transform(corpus).toarray()
    for row, counts in zip(rows, map(defined_terms, corpus), strict=True):
        values = scale * [weigh(counts[term]) if counts[term] else 0 for term in vocabulary]
        np.testing.assert_allclose(row, values / (np.linalg.norm(values) or 1), rtol=1e-5)


@settings(max_examples=15)
@given(corpora)
def test_a_row_has_the_same_bits_in_any_batch(corpus):
    corpus = [*corpus, "私は温泉に行きました。" * 5400, *corpus]
    families = tuple(Family(kind, 1, 2) for kind in KINDS)
    vocabulary = learn_vocabulary(families, corpus, np.arange(len(corpus)), 1)
    featurizer = Featurizer(Recipe(families), vocabulary, np.linspace(1, 2, len(vocabulary)))
    alone = np.vstack([featurizer.transform([text]).toarray() for text in corpus])
    assert np.array_equal(featurizer.transform(corpus).toarray(), alone)


def test_no_texts_give_no_rows():
    vocabulary = learn_vocabulary([Family("char")], ["あ"], np.zeros(1, int), 1)
    assert count_terms([Family("char")], vocabulary, []).shape == (0, 1)


@pytest.mark.parametrize(
    ("text", "pronouns"),
    [
        ("あたしは行く。わたしも行く。", {"あたし", "わたし"}),
        ("僕たちは私鉄に乗った", {"僕 たち"}),
        ("誰もおらず、彼は帰った", set()),
    ],
)
def test_pronouns_are_whole_words_as_written(text, pronouns):
    assert terms_in(text, Family("pronoun")) == pronouns


def test_script_ngrams_keep_only_scripts_and_punctuation():
    assert terms_in("駅から5分のAホテル♪!", Family("script", 14, 14)) == {" 漢ああ0漢あaアアア☺! "}


def test_content_ngrams_are_unbroken_runs_of_base_forms():
    found = terms_in("朝食を全部食べられた", Family("content_ngram", 1, 10))
    assert found == {
        "朝食",
        "全部",
        "食べる",
        "られる",
        "全部 食べる",
        "食べる られる",
        "全部 食べる られる",
    }


@pytest.mark.parametrize("text", ["ア" * 20_000, "a" * 20_000, "楽しかったです。" * 3000])
def test_long_texts_are_tokenized_to_their_end(text):
    tokens = tokenize([text, "はい"])
    words = [tokens.tape.text[a:b] for a, b in zip(tokens.start, tokens.stop, strict=True)]
    spelled = ["", ""]
    for word, row, context in zip(words, tokens.row, tokens.context, strict=True):
        spelled[row] += word if context else ""
    assert spelled == [text, "はい"]
