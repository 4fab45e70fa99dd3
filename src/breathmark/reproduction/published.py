"""The figures of van Kranenburg (2020) and Henel et al. (2023). Scores are precision, recall and F1, in hundredths."""

SETS = ("MTC", "EFSC", "CHOR")
LEARNERS = ("ripper", "forest")
EARLIER = ("idyom", "grouper", "lbdm", "rest", "always")
ELEMENTARY = "El. NoLyr"  # the features of Tables 3 and 4

Hundredths = tuple[int, int, int]

# Melodies, rows with a boundary, and all rows.
TABLE_1 = {"MTC": (1323, 7054, 70910), "EFSC": (1632, 7703, 70193), "CHOR": (370, 1907, 17362)}

# For each set and subset of features, the LEARNERS.
TABLE_2: dict[str, dict[str, tuple[Hundredths, Hundredths]]] = {
    "MTC": {
        "El. Pitch": ((58, 17, 26), (43, 26, 32)),
        "El. Rhythm": ((75, 53, 62), (72, 57, 63)),
        "El. Lyrics": ((64, 38, 48), (56, 43, 49)),
        "El. NoLyr": ((73, 61, 67), (80, 58, 68)),
        "El. All": ((77, 73, 75), (85, 69, 76)),
        "Prev.": ((81, 62, 70), (83, 62, 71)),
        "NoLyr": ((79, 66, 72), (86, 64, 73)),
        "All": ((82, 76, 79), (89, 72, 80)),
        "NoLyr+GT": ((84, 80, 82), (90, 76, 82)),
        "All+GT": ((86, 87, 87), (92, 82, 87)),
    },
    "EFSC": {
        "El. Pitch": ((57, 18, 27), (49, 31, 38)),
        "El. Rhythm": ((78, 53, 63), (77, 62, 69)),
        "El. NoLyr": ((78, 63, 69), (83, 69, 76)),
        "Prev.": ((81, 66, 73), (88, 64, 74)),
        "NoLyr": ((83, 68, 75), (90, 70, 79)),
        "NoLyr+GT": ((90, 88, 89), (95, 87, 90)),
    },
    "CHOR": {
        "El. Pitch": ((68, 49, 57), (77, 65, 71)),
        "El. Rhythm": ((76, 66, 71), (84, 69, 76)),
        "El. NoLyr": ((84, 75, 79), (94, 85, 89)),
        "Prev.": ((81, 73, 77), (93, 82, 87)),
        "NoLyr": ((85, 77, 81), (95, 86, 90)),
        "NoLyr+GT": ((94, 84, 89), (98, 91, 94)),
    },
}

# For each set, the EARLIER models. The table's first two columns repeat Table 2.
TABLE_3: dict[str, tuple[Hundredths, ...]] = {
    "MTC": ((65, 51, 57), (69, 67, 68), (60, 51, 55), (92, 26, 40), (10, 100, 18)),
    "EFSC": ((71, 49, 58), (70, 61, 65), (60, 47, 53), (96, 31, 47), (11, 100, 20)),
    "CHOR": ((61, 39, 47), (64, 59, 62), (48, 42, 45), (99, 9, 17), (11, 100, 20)),
}
LBDM_SHARE = {"MTC": 0.08, "EFSC": 0.08, "CHOR": 0.09}

# For each set that the forest learns from, the SETS on which it is scored.
TABLE_4: dict[str, tuple[Hundredths, ...]] = {
    "MTC": ((80, 58, 68), (83, 57, 67), (85, 49, 62)),
    "EFSC": ((76, 61, 68), (83, 69, 76), (83, 68, 74)),
    "CHOR": ((77, 32, 45), (80, 37, 51), (95, 86, 90)),
}

HENEL_F1 = 0.68
HENEL_TEST_PIECES = 100
HENEL_CLEANING = {"pieces": 19092, "of a common length": 11051, "after cleaning": 6857}
