import pytest

from kakite.audiences.specs import read_audience, read_audiences
from kakite.errors import KakiteError
from kakite.records.labels import AGE_CLASSES, GENDER_CLASSES

CLASSES = {"gender": GENDER_CLASSES, "age": AGE_CLASSES}
MEANINGS = {
    "10111111": ["female", "女性", " Ｆ ", "Women", "gender=female", "female,"],
    "10000100": ["female,40-49", "40代女性", "女性、４０〜４９歳", "female 40s", "四十代の女性"],
    "01000001": ["male,60+", "男性，60代以上", "male 60歳以上", "60~, men", "male,age_60_plus"],
    "11111000": ["10-39", "0-39", "under 40", "40歳未満", "30代以下", "10〜30代", "40代未満"],
    "11010010": ["20-29,50-59", "20代・50代", "age_20s,age_50s"],
}


@pytest.mark.parametrize(("spec", "members"), [(x, y) for y in MEANINGS for x in MEANINGS[y]])
def test_a_spec_gives_its_classes(spec, members):
    audience = read_audience(spec, CLASSES)
    assert "".join(map(str, audience.members(CLASSES) * 1)) == members
    assert audience.spec == spec.strip()


@pytest.mark.parametrize(
    ("why", "specs"),
    {
        "not whole decades": ["35-44", "40", "40歳", "40-50", "40代前半", "65+", "40歳以下"],
        "cannot be made of the model's ages": ["60-69", "70+", "60代", "50-39", "0-9"],
        "the model has female, male, 10-19": ["femal", "female;male", "", ","],
        "more than 100": ["female," * 20],
    }.items(),
)
def test_a_wrong_spec_is_named_with_its_cause(why, specs):
    for spec in specs:
        with pytest.raises(KakiteError, match=f"--audience .*{why}"):
            read_audience(spec, CLASSES)


def test_a_model_of_ones_own_has_its_own_audiences():
    classes = {"member": ("yes", "no"), "local": ("yes", "no"), "trip": ("first_time", "again")}
    found = read_audience("local=yes, first-time", classes)
    assert found.classes == {"local": ("yes",), "trip": ("first_time",)}
    with pytest.raises(KakiteError, match="member=yes or local=yes"):
        read_audience("yes", classes)
    with pytest.raises(KakiteError, match="no ages"):
        read_audience("40-49", classes)


def test_a_repeated_spec_counts_once():
    assert [each.spec for each in read_audiences(["male", "male ", "60+"], CLASSES)] == [
        "male",
        "60+",
    ]
