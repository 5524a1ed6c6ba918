"""Which encoding a text file has."""

import codecs
from contextlib import suppress
from dataclasses import dataclass

from ...advice import Remedy, given
from ...errors import InvalidError

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# What spreadsheets and programs save today. Tables hold little language, so rarer candidates win by chance.
_LEGACY = ("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp932", "gb18030", "cp949", "big5")
_CLOSE = 0.5  # of the best candidate's confidence


@dataclass(frozen=True)
class Encoding:
    name: str
    close: tuple[str, ...] | None = None  # others that are nearly as likely; None unless it was detected

    @property
    def is_unicode(self) -> bool:
        """Whether the bytes show it beyond doubt, so that it need not be remembered."""
        return codecs.lookup(self.name).name.startswith(("utf", "ascii"))

    def check_spelling(self, names: list[str]) -> bool:
        """Refuse to choose between likely encodings that spell names differently. True if no other is likely."""
        if self.close is None or not names:
            return False
        spellings = {self.name: names}
        for other in (*self.close, *_LEGACY):
            with suppress(UnicodeError):
                respelled = [name.encode(self.name).decode(other) for name in names]
                if _signs(respelled) <= _signs(names):
                    spellings.setdefault(other, respelled)
        rivals = [found for other, found in spellings.items() if other in self.close or _signs(found) < _signs(names)]
        if all(found == names for found in rivals):
            return not rivals
        # The name that tells the most encodings apart.
        at = max(range(len(names)), key=lambda at: len({found[at] for found in [names, *rivals]}))
        choices: dict[str, str] = {}
        for encoding in sorted(spellings, key=lambda encoding: encoding != "cp1252"):
            choices.setdefault(spellings[encoding][at], encoding)
        remedies = [Remedy(f"For {text!r}, add ", given(encoding=encoding), ".") for text, encoding in choices.items()]
        raise InvalidError("Its encoding is not clear, and with it the spelling of some names.", *remedies)


def _signs(names: list[str]) -> int:
    """A wrong encoding often makes signs of letters, as £ukasz of Łukasz."""
    return sum(not letter.isalpha() and not letter.isascii() for name in names for letter in name)


def detect(sample: bytes, remembered: str | None) -> Encoding:
    """A remembered encoding holds until the file is saved as Unicode."""
    import chardet

    found = chardet.detect_all(
        sample, ignore_threshold=True, max_bytes=len(sample), include_encodings=_UNICODE + _LEGACY
    )
    confidences = {codecs.lookup(name).name: one["confidence"] for one in found if (name := one["encoding"])}
    best = next(iter(confidences), None)
    if best and Encoding(best).is_unicode:
        return Encoding(best)
    if remembered:
        return Encoding(remembered)
    if not best:
        remedy = Remedy("If it is text, name its encoding, as in ", given(encoding="cp1252"), ".")
        raise InvalidError("It is neither text nor a workbook.", remedy)
    close = [name for name, confidence in confidences.items() if confidence >= _CLOSE * confidences[best]]
    # Confidence never shows that names are in cp1250 and not in cp1252: Muńoz scores above Muñoz.
    return Encoding(best, (*close[1:], *(["cp1252"] if best == "cp1250" else [])))
