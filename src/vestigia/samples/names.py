"""Names of subjects, samples and columns, in the one form in which they are stored and compared."""

import re
import unicodedata

from vestigia.errors import VestigiaError

# Python reads each byte of a file name that is not UTF-8 as a lone surrogate, U+DC00 plus the byte.
LONE_SURROGATE = re.compile("[\ud800-\udfff]")


def showable(text: str) -> str:
    """Text that can be encoded: each undecodable byte becomes a stand-in and its hex value.

    The value keeps Latin-1 `Müller` and `Möller` apart, which a bare stand-in would merge.
    """
    return LONE_SURROGATE.sub(lambda found: f"\ufffd{ord(found[0]) & 0xFF:02X}", text)


def canonical(name: str) -> str:
    """Showable, with accents composed: macOS spells `ü` in two code points, and sheets in one."""
    return name if name.isascii() else unicodedata.normalize("NFC", showable(name))


def required(text: str, what: str) -> str:
    """Spaces, and characters that print as nothing, are no name."""
    if not any(character.isalnum() for character in text):
        raise VestigiaError(f"give {what}")
    return " ".join(canonical(text).split())
