"""How ABC writes letters outside ASCII in titles, names and lyrics."""

import html
import re
import unicodedata

_ACCENTS = dict(zip("`'^~\"cvuH=.;", "\u0300\u0301\u0302\u0303\u0308\u0327\u030c\u0306\u030b\u0304\u0307\u0328"))
_LETTERS = {"ss": "ß", "AE": "Æ", "ae": "æ", "OE": "Œ", "oe": "œ", "AA": "Å", "aa": "å", "/O": "Ø", "/o": "ø"}
_LETTERS |= {"DH": "Ð", "dh": "ð", "TH": "Þ", "th": "þ", "/L": "Ł", "/l": "ł", ",C": "Ç", ",c": "ç"}
_ESCAPE = re.compile(
    r"\\u(?![dD][89a-fA-F])(?P<code>[0-9a-fA-F]{4})"
    r"|\\(?P<octal>[23][0-7]{2})"
    rf"|\\(?P<letter>{'|'.join(_LETTERS)})"
    rf"|\\(?P<accent>[{re.escape(''.join(_ACCENTS))}])(?P<base>[A-Za-z])"
    r"|\\(?P<literal>[\\%&\"_*~|-])"
    r"|(?P<entity>&#?\w{2,8};)"
)


def _unescaped(match: re.Match[str]) -> str:
    if match["code"]:
        return chr(int(match["code"], 16))
    if match["octal"]:
        return chr(int(match["octal"], 8))
    if match["letter"]:
        return _LETTERS[match["letter"]]
    if match["accent"]:
        return match["base"] + _ACCENTS[match["accent"]]
    return match["literal"] or html.unescape(match["entity"])


def plain_text(text: str) -> str:
    return unicodedata.normalize("NFC", _ESCAPE.sub(_unescaped, text))
