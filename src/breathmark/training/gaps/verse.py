"""Making prose look like verse: the parsed sentences have none of a hymn's old words, elisions or capitals."""

import re

import numpy as np

from breathmark.training.gaps.texts import Text

_OLD_WORDS = {
    "en": "your thy; your thine; his thy; their thine; you thou; you thee; you ye; he thou; him thee; them thee; "
    "yourself thyself; himself thyself; to unto; has hath; have hast; had hadst; are art; were wert; was wast; "
    "does doth; do dost; did didst; will wilt; will shalt; can canst; would wouldst; should shouldst; may mayst; "
    "over o'er; ever e'er; never ne'er; under 'neath; under beneath; among 'mid; against 'gainst; between 'twixt; "
    "before ere; until till; until 'til; through thro'; though tho'; although though; every ev'ry; my mine; "
    "the th'; it's 'tis; on upon; while whilst; where whence; where wherein; often oft; that yon; nothing naught",
    "de": "ein ein'; eine ein'; meine mein'; seine sein'; seine deine; sein dein; seinen deinen; seiner deiner; "
    "seinem deinem; ihre deine; ihr mein; ihren meinen; ihrer meiner; ihrem meinem; er du; ihn dich; ihm dir; "
    "ist bist; hat hast; habe hab'; wäre wär'; dass daß; ohne ohn'; ehe eh'; unsere unsre; ins in's; wurde ward",
    "fr": "son ton; sa ta; ses tes; son mon; sa ma; ses mes; il tu; leur notre; encore encor",
    "it": "il 'l; dei de'; ai a'; nei ne'; suo mio; sua mia; suoi miei; sue mie; suo tuo; sua tua; e et; sono son",
    "nl": "zijn zyn; zijn uw; zijn mijn; hun onze; hij gij; hij hy; het 't; ik 'k; de den; een eene; zo zoo; en ende",
    "es": "su mi; su tu; sus mis; sus tus",
}
_SWAPS = [(language, *pair.split()) for language, pairs in _OLD_WORDS.items() for pair in pairs.split("; ")]
_CHOICES = {swap[:2]: [new for *old, new in _SWAPS if tuple(old) == swap[:2]] for swap in _SWAPS}
_ELISIONS = {"en": (r"(?<=\w{3})ed$", "'d"), "de": (r"(?<=\w{2})i(?=ge[mnrs]?$)|(?<=\w{3})e$", "'")}
_ELISIONS |= {"it": (r"(?<=\w{2}[lnr])[eo]$", "")}
_OLD, _ELIDED, _CAPITALS = 0.3, 0.06, 0.15
_WORD = re.compile(r"[\w']+")


def versified(text: Text, random: np.random.Generator) -> Text:
    language = text.language or ""

    def changed(match: re.Match[str]) -> str:
        word, (old, elided, capital) = match[0], random.random(3)
        if old < _OLD and (choices := _CHOICES.get((language, word.lower()))):
            word = choices[random.integers(len(choices))]
        elif elided < _ELIDED and language in _ELISIONS:
            word = re.sub(*_ELISIONS[language], word)
        return word.capitalize() if capital < _CAPITALS else word

    return text._replace(words=[_WORD.sub(changed, word, count=1) for word in text.words])
