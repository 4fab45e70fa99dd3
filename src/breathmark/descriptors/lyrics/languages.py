"""What is particular to each language: its small words, its unstressed prefixes and its older spellings."""

import re
from typing import NamedTuple

from breathmark.errors import BreathmarkError


class Language(NamedTuple):
    name: str
    function_words: frozenset[str]  # articles, conjunctions, determiners, pronouns and adpositions
    common_words: frozenset[str]  # others that help to recognise the language
    prefixes: re.Pattern[str]  # those that the stress passes over
    respellings: tuple[tuple[re.Pattern[str], str], ...]  # from old or poetic spelling to today's, in order


def _language(name: str, function_words: str, common_words: str, prefixes: str, respellings: str) -> Language:
    rules = (rule.partition(">") for rule in respellings.split())
    return Language(
        name,
        frozenset(function_words.split()),
        frozenset(common_words.split()),
        re.compile(prefixes),
        tuple((re.compile(old), new) for old, _, new in rules),
    )


LANGUAGES = {
    "nl": _language(
        "Dutch",
        """de den der des het t d s n k een ene eene eenen enen ener eener en ende of maar want doch dus noch
        als dan toen terwijl omdat zodat opdat doordat totdat voordat nadat hoewel schoon ofschoon indien tenzij mits
        daar zoals gelijk wanneer sinds dat dit die deze dezen dees dien diens gene geen elk elke ieder iedere alle
        allen alles menig menige zulk zulke sommige welk welke wie wat wien wiens wier ik mij me mijn mijne mijnen m'n
        jij je jou jouw gij ge u uw uwe uwen hij hem zijn zijne zijnen z'n zij ze haar hare haren d'r er wij we ons
        onze onzen jullie hen hun hunne zich zelf men iemand niemand iets niets elkaar elkander malkander aan achter
        beneden bij binnen boven buiten door in jegens langs met na naar naast nabij om omtrent onder op over per rond
        rondom te tegen ten ter tot tussen uit van vanaf vanuit voor voorbij volgens zonder""",
        "is was niet zo al nu nog ook wel heb heeft had zal zou kan wil ben moet hoe waar hier toch weer komt",
        r"(?:be|ge|ver|ont|her|er|te(?=[rgzv]))",
        r"""gh>g ck>k ae>aa uy>ui uij>ui e(?:y|ij)>ei (?<=[ao])y>i y>ij ph>f qu>kw cx>ks
        dt$>d gt$>cht (?<=[aeiou])sch(?=en?$)>ss (?<!i)sch(?=(?:en?)?$)>s ^s(?=[aeiou])>z ieck>iek (?<=l)ic?k>ijk
        ([aou])\1(?=$|[^aeiou][aeiou])>\1 ee(?=[^aeiou][aeiou])>e aauw>auw c(?=[aoulr]|$)>k""",
    ),
    "en": _language(
        "English",
        """a an the and or but nor for yet so if as than that though although because while whilst when till until
        unless since lest whether this these those each every all any some no both either neither such another which
        what who whom whose i me my mine myself you your yours yourself thou thee thy thine thyself ye he him his
        himself she her hers herself it its itself we us our ours ourselves they them their theirs themselves none
        i'm i'll i've i'd you're you'll he's she's it's we're we'll they're tis twas about above across after against
        along amid among amongst around at before behind below beneath beside between beyond by despite down during
        from in inside into like near of off on onto o'er over through thro throughout to toward towards under unto
        up upon with within without""",
        "is are was were be am have has had will shall would can not now there then how where do love lord",
        r"(?:a(?=[^aeiou][aeiou])|be|de|re|un|en|em|ex|for|con|com|dis|pre)",
        r"""'d$>ed 'st$>est in'$>ing (?<=[vw])'(?=[nr])>e (?<=[^aeiou])'(?=[rn][a-z])>e (?<=..)our>or '>""",
    ),
    "de": _language(
        "German",
        """der die das den dem des ein eine einen einem einer eines und oder aber denn doch sondern als wenn weil dass
        daß ob obwohl während bis bevor ehe nachdem seit damit wie dieser diese dieses diesen diesem dies jener jene
        jenes jeder jede jedes jeden jedem alle allen aller alles kein keine keinen keinem keiner manch manche mancher
        solch solche welch welche welcher welches wer wen wem was ich mich mir mein meine meinen meinem meiner meines
        du dich dir dein deine deinen deinem deiner deines er ihn ihm sein seine seinen seinem seiner seines sie ihr
        ihre ihren ihrem ihrer ihnen es s wir uns unser unsre unsere unsern unserm euch euer eure sich man jemand
        niemand etwas nichts an am ans auf aufs aus außer bei beim durch für gegen hinter in im ins mit nach neben ohne
        über um unter von vom vor wegen wider zu zum zur zwischen""",
        "ist war nicht so nun noch auch hat hab bin bist sind soll will kann muss muß wird da wo nur schon sah",
        r"(?:be|ge|ver|zer|ent|emp|er)",
        r"""th>t ey>ei ay>ai ae>ä oe>ö (?<![aeq])ue>ü ß$>ss (?<=[^aeiou])'(?=[gnrmt])>e '$>e '>""",
    ),
}
_OTHER_NAMES = {"nederlands": "nl", "deutsch": "de"}


def language_code(name: str | None) -> str | None:
    """The code for a code or a name such as ``Dutch``. None and ``auto`` leave the language to be guessed."""
    if name is None or name.lower() == "auto":
        return None
    codes = {text: code for code, language in LANGUAGES.items() for text in (code, language.name.lower())}
    if code := (codes | _OTHER_NAMES).get(name.lower()):
        return code
    known = ", ".join(f"{code} ({language.name})" for code, language in LANGUAGES.items())
    raise BreathmarkError(f"lyrics in {name!r} are not supported (the languages are: {known})")
