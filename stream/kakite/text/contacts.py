"""Contact details in a normalised text, found by their form."""

import re

_CONTACT = re.compile(
    # An account that is announced as one.
    r"(?<![A-Za-z])(?i:id|アカウント名?|ユーザー?名)[ :はが→「(]+[!-~]+"
    # An e-mail address, a handle, a domain, or a name with digits in it. Runs are read once.
    r"|(?<![!-~])(?=[!-~]*?(?:@|_|[A-Za-z]\.[A-Za-z]{2}|[A-Za-z]{3}\d))[!-~]+"
    # A telephone number or a postal code.
    r"|(?<!\d)(?:\+?\d(?:[-ー() .]{0,2}\d){8,}|(?:〒 ?)?\d{3}-\d{4})"
    # A street address, with the places before it and the building after it.
    r"|(?<![一-龥ァ-ヶー々])[一-龥ァ-ヶー々]++ ?"
    r"(?:\d{1,4}(?:丁目|番地|(?:[-ー]\d{1,4}){2})|(?<=丁目)|(?<=番地)|(?<=[町区市村通])\d{1,4}[-ー]\d)"
    r"[-ー\d番地号]*[一-龥ァ-ヶー々]*"
)
# Each of those has one of these, which most texts lack and which is far quicker to look for.
_SIGN = re.compile(r"[\d@_.]|(?i:id)|アカウント|ユーザ|丁目|番地")


def without_contacts(text: str) -> str:
    """
    >>> without_contacts("連絡は a.b@example.com か 090-1234-5678 へ。Wi-Fiは3階。")
    '連絡は … か … へ。Wi-Fiは3階。'
    """
    return _CONTACT.sub("…", text) if _SIGN.search(text) else text
