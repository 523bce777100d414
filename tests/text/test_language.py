import pytest

from kakite.text.language import is_japanese


@pytest.mark.parametrize(
    "text",
    [
        "満足",
        "大満足!",
        "魅力的",
        "是非再訪希望",
        "接客態度良好",
        "髙島屋",
        "𠮷野家の朝",
        "iPhoneで撮影",
        "Wi-Fiが遅い",
    ],
)
def test_japanese(text):
    assert is_japanese([text]).tolist() == [True]


@pytest.mark.parametrize(
    "text",
    [
        "The room was clean.",
        "We loved the hot spring, and the famous ソースカツ at the station was a real treat.",
        "房间很干净,服务也很好",
        "房間乾淨,交通方便",
        "非常好",
        "방이 깨끗했어요",
        "東京 여행 좋았어요",
        "Отличный отель",
        "123",
        "😀",
        "",
    ],
)
def test_not_japanese(text):
    assert is_japanese(["はい", text, "はい"]).tolist() == [True, False, True]
