"""The X and Y that a phrase may be written with."""

import re

_SLOT = re.compile(r"(?<![\w-])[\[<{(]?([XY])[\]>})]?(?![\w-])")


def _has_slots(text: str) -> bool:
    return "X" in text and "Y" in text and sorted(_SLOT.findall(text)) == ["X", "Y"]


def split_slots(phrase: str) -> tuple[str, bool]:
    """The phrase without its slots, and whether Y comes first."""
    if not _has_slots(text := phrase.replace("_", " ")):
        return phrase, False
    return _SLOT.sub(" ", text).strip(" ."), _SLOT.findall(text)[0] == "Y"


def statement(phrase: str, swapped: bool = False) -> str:
    """The phrase as a sentence about X and Y, or with the two exchanged."""
    text = " ".join(
        re.sub(r"(?<=[a-z]{2})[A-Z](?=[a-z]|$)", lambda hump: f" {hump[0].lower()}", phrase).replace("_", " ").split()
    )
    text = text.rstrip(" .") if _has_slots(text) else f"X {text} Y"
    return _SLOT.sub(lambda slot: "XY"[(slot[1] == "Y") != swapped], text) + "."
