import pytest
from hypothesis import given
from hypothesis import strategies as st

from kakite.text import contacts
from kakite.text.contacts import without_contacts
from kakite.text.normalise import normalise
from kakite.text.terms import LONGEST_TERM, terms_in


def terms_of(text):
    return next(terms_in([text]))


def spellings(text):
    return [term.spelling for term in terms_of(normalise(text))]


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("露天風呂からの眺め", "露天風呂"),
        ("待ち時間が長かった", "待ち時間が長い"),
        ("道の駅に寄った", "道の駅"),
        ("コンビニがありません", "コンビニがありません"),
        ("看板が分かりにくかった", "分かりにくい"),
        ("部屋がとても清潔でした", "部屋が清潔"),
        ("エアコンが効かなかった", "エアコンが効かない"),
        ("食べるところが少ない", "食べるところが少ない"),
        ("改善点を挙げる", "改善点"),
        ("寒く感じた", "感じる"),
        ("Wi-Fiが遅い", "Wi-Fiが遅い"),
    ],
)
def test_a_term_is_what_a_reader_would_say(text, term):
    assert term in spellings(text)


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("部屋は広くなかった", ["部屋", "部屋は広くない", "広くない"]),
        ("行き届いていなかった", ["行き届いていない"]),
        ("満足できなかった", ["満足できない"]),
        ("整備されていません", ["整備されていません"]),
        ("問題なし", ["問題なし"]),
        ("歩かなければ", ["歩く"]),
    ],
)
def test_a_denial_stays_with_its_word(text, terms):
    assert spellings(text) == terms


def test_amounts_and_grammar_are_no_terms():
    assert spellings("その点について言うと、3泊で12000円かもしれないが") == []


def test_a_space_ends_a_term():
    assert spellings("温泉 料理") == ["温泉", "料理"]


@pytest.mark.parametrize(
    "texts",
    [
        ("子どもと", "子供と", "子供たちと"),
        ("料理がおいしい", "お料理も美味しかった", "料理はとても美味しく"),
        ("コンビニがない", "コンビニがありません"),
    ],
)
def test_spellings_of_one_term_share_a_key(texts):
    longest = (max(terms_of(text), key=lambda term: len(term.words)) for text in texts)
    assert len({term.key for term in longest}) == 1


def test_things_are_subjects_and_qualities_are_not():
    found = {x.spelling: x.as_subject for x in terms_of("素敵な庭で、子供を遊ばせ、利用しました")}
    assert found == {"素敵": False, "庭": True, "子供": True, "遊ぶ": False, "利用": False}


@given(st.text(st.sampled_from("宿部屋がのはないお広くてカニ3ー-|\t =@。a\0") | st.characters()))
def test_any_text_gives_short_terms_without_marks(text):
    for spelling in spellings(text):
        assert 0 < len(spelling) <= LONGEST_TERM
        assert spelling.replace("-", "").replace("_", "").isalnum()


@pytest.mark.parametrize(
    "contact",
    ["a.b@example.com", "090-1234-5678", "@hanako", "ID: hanako", "港区芝浦1-2-3", "〒105-0023"],
)
def test_contact_details_are_masked(contact):
    for gap in "、 ":
        masked = without_contacts(normalise(f"連絡は{gap}{contact}{gap}まで"))
        assert masked == f"連絡は{gap}…{gap}まで"


PARTS = [*"1٣@_.-: 町は〒", "ID", "ab", "abc", "アカウント", "ユーザ名", "丁目", "番地", "090"]


@given(st.lists(st.sampled_from(PARTS), max_size=6).map("".join))
def test_the_quick_look_for_contacts_misses_none(text):
    assert without_contacts(text) == contacts._CONTACT.sub("…", text)
