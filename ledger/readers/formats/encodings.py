"""Which encoding a text file has."""

import codecs
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from ...advice import Remedy, given
from ...errors import InvalidError

# What spreadsheets and programs save today. Tables hold little language, so rarer candidates win by chance.
_CANDIDATES = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp932", "gb18030", "cp949", "big5"),
)
_CLOSE = 0.5  # of the best candidate's confidence


@dataclass(frozen=True)
class Encoding:
    name: str
    rivals: tuple[str, ...] = ()  # others that are nearly as likely

    @property
    def is_unicode(self) -> bool:
        """Whether the bytes show it beyond doubt, so that it need not be remembered."""
        return codecs.lookup(self.name).name.startswith(("utf", "ascii"))

    def check_spelling(self, names: Iterable[str]) -> None:
        """Refuse to choose between encodings that spell one of these names differently."""
        for name in names if self.rivals else ():
            spellings = {name: self.name}
            for rival in self.rivals:
                with suppress(UnicodeError):
                    spellings.setdefault(name.encode(self.name).decode(rival), rival)
            if len(spellings) > 1:
                raise InvalidError(
                    f"Its encoding is not clear: a name may be {' or '.join(map(repr, spellings))}.",
                    *(Remedy(f"For {text!r}, add ", given(encoding=code), ".") for text, code in spellings.items()),
                )


def detect(sample: bytes, remembered: str | None) -> Encoding:
    """A remembered encoding holds until the file is saved as Unicode."""
    import chardet

    found = chardet.detect_all(sample, ignore_threshold=True, max_bytes=len(sample), include_encodings=_CANDIDATES)
    least = _CLOSE * found[0]["confidence"]
    names = [codecs.lookup(name).name for one in found if (name := one["encoding"]) and one["confidence"] >= least]
    if names and Encoding(names[0]).is_unicode:
        return Encoding(names[0])
    if remembered:
        return Encoding(remembered)
    if not names:
        remedy = Remedy("If it is text, name its encoding, as in ", given(encoding="cp1252"), ".")
        raise InvalidError("It is neither text nor a workbook.", remedy)
    return Encoding(names[0], tuple(names[1:]))
