"""What each shipped model's file says of the music that it learned from."""

_TERMS = {
    "essen": "the Essen Folksong Collection, by Helmut Schaffrath, edited by David Huron (CCARH licence, academic use)",
    "mtc": "the Meertens Tune Collections, MTC-FS-INST (CC BY-NC-SA 3.0)",
    "kolberg": "Oskar Kolberg's collection, encoded by the Institute of Art of the Polish Academy of Sciences "
    "(no terms stated)",
    "chorales": "Bach's chorales, encoded by Craig Sapp, whose fermatas serve as labels (CC BY-NC-SA 4.0)",
    "makam": "the Turkish makam phrase dataset of Karaosmanoğlu et al. (CC BY-NC-SA 4.0)",
    "gttm": "Masatoshi Hamanaka's GTTM database of grouping trees (no terms stated)",
    "wjazzd": "the Weimar Jazz Database of the Jazzomat project, with durations derived by a rule (ODbL)",
    "hymns": "the Open Hymnal Project, with verse lines counted by a rule from the poetic metre (public domain)",
    "classical": "the DCML corpora, with the labels of Hentschel, Rammos, Neuwirth, Rohrmeier and their annotators "
    "at EPFL (CC BY-NC-SA 4.0)",
    "art-songs": "leighvh1's German and French art songs, with their encoders' phrases (no terms stated)",
    "lieder": "OpenScore Lieder, model-labelled where labels were needed (CC0)",
    "band": "Tiny Karaoke, of the Tegridy MIDI Dataset (CC BY-NC-SA by its compiler; model-labelled), and Jiang and "
    "Dannenberg's training set (no terms stated); the songs are in copyright",
    "pop-piano": "POP909 (Wang et al. 2020; MIT), with bars from Dai, Zhang and Dannenberg 2020 (MIT); "
    "the songs are in copyright",
    "pop909": "the sections of POP909's songs, by Dai, Zhang and Dannenberg 2020 (MIT); the songs are in copyright",
    "form": "Taking Form (Gotham and Ireland 2019; MIT), TAVERN (Devaney et al. 2015; CC BY-SA 4.0) and When in Rome "
    "(Gotham et al.; CC BY-SA 4.0)",
    "syntax": "fourteen treebanks of Universal Dependencies, with their annotators' labels: English EWT, LinES and "
    "PUD, German GSD, LIT and PUD, French GSD and Sequoia, Italian ISDT and Old, Latin PROIEL and Perseus, Dutch "
    "Alpino and Spanish GSD (CC BY-SA or CC BY-NC-SA; Sequoia is LGPL-LR)",
}


def card(*corpora: str) -> list[str]:
    return [
        "It learned from the train split of:",
        *(f"- {_TERMS[corpus]}" for corpus in corpora),
        "Terms: non-commercial use only, like the music that it learned from. breathmark's MIT licence covers only "
        "its code.",
    ]
