"""Writes the segmenter's table of character classes from the `regex` package's Unicode data.

The table is fixed in the source so that a model cuts alike on every version of Python.
"""

import textwrap
import unicodedata
from pathlib import Path

import regex

TARGET = Path(__file__).parents[1] / "src/hmmc/_native/segmenting/unicode_tables.h"

# In the order of the enum in characters.pxd, after PLAIN. A later class overrides an earlier one.
CLASSES = {
    "SYMBOL": r"[\p{P}\p{S}\p{Cs}]",
    "DIGIT": r"\p{Nd}",
    # Scripts that put spaces between words. The scripts that do not start at Thai, U+0E00.
    "LETTER": r"[\p{L}&&[\x00-\u0dff\p{Latin}\p{Greek}\p{Cyrillic}\p{Georgian}\p{Arabic}]]",
    "EMOJI": r"\p{Extended_Pictographic}",
    "FLAG": r"\p{GCB=RI}",
    "PREFIX": r"[\p{GCB=Prepend}\p{GCB=L}]",
    "CONTROL": r"\p{GCB=Control}",
    "SPACE": r"[\p{White_Space}\x1c-\x1f]",
    "MARK": r"[\p{GCB=Extend}\p{GCB=SpacingMark}\p{GCB=V}\p{GCB=T}]",
    "LINKER": r"\p{InCB=Linker}",
    "JOINER": r"\p{GCB=ZWJ}",
}


def class_runs() -> list[int]:
    everything = "".join(map(chr, range(0x110000)))
    classes = bytearray(len(everything))
    for number, members in enumerate(CLASSES.values(), 1):
        for match in regex.finditer(f"{members}+", everything, regex.V1):
            classes[match.start() : match.end()] = [number] * len(match[0])
    return [
        code << 4 | number
        for code, number in enumerate(classes)
        if code == 0 or number != classes[code - 1]
    ]


def usual_widths() -> list[int]:
    forms = (unicodedata.decomposition(chr(code)).split() for code in range(0xFF00, 0x10000))
    return [
        int(form[1], 16) if form and not 0xFF9E <= code <= 0xFF9F else code
        for code, form in enumerate(forms, 0xFF00)
    ]


def c_array(comment: str, declaration: str, values: list[int]) -> str:
    body = textwrap.fill(", ".join(f"0x{value:X}" for value in values), 100)
    return f"\n/* {comment} */\nstatic const {declaration}[{len(values)}] = {{\n{body}\n}};\n"


if __name__ == "__main__":
    TARGET.write_text(
        f"/* Written by tools/{Path(__file__).name} with regex {regex.__version__}. */\n"
        + c_array("first code point << 4 | class", "unsigned int CLASS_RUNS", class_runs())
        + c_array("U+FF00 onwards, at the usual width", "unsigned short WIDTHS", usual_widths())
    )
