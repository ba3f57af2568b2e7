"""What a column's header says that it holds, in the spellings that labs use."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal, TypeAlias

Meaning: TypeAlias = Literal["subject", "strain", "batch", "date", "order", "confounder"]

_NUMBERED = r"(?: ?(?:id|no|nr|num|number|name|code|barcode|identifier|#))*"
_MEASURING = (
    r"(?:(?:ms|maldi|seldi|tof|lab|sample|study|source|clinical|collection|recruitment|recruiting|"
    r"acquisition|acq|measurement|measuring|analysis|assay|run|scan|processing|prep|preparation|"
    r"extraction|spotting|hybridi[sz]ation|target|protein|reagent|matrix|experimental) ?)*"
)
_WHEN = r"(?:date|day|time|datetime|timestamp|datum|fecha)"
_UNIT = r"(?: ?(?:in )?(?:y|yr|yrs|years?|m|mo|months?|w|weeks?|d|days?|h|hours?))?"
_PATTERNS: dict[Meaning, tuple[str, ...]] = {
    "subject": (
        r"(?:(?:study|anon|anonymous|unique) ?)?(?:patient|pat|pt|subject|subj|donor|participant"
        rf"|individual|person|volunteer|proband|paciente|animal|mouse|maus|rat)s?{_NUMBERED}",
        r"case ?(?:id|no|nr|number)|pid|mrn|usubjid",
    ),
    # These name subjects in microbiology, and a few broad kinds elsewhere.
    "strain": (rf"(?:strain|isolate|cell ?line){_NUMBERED}",),
    "order": (
        rf"(?:{_MEASURING}|injection ?)order{_NUMBERED}",
        r"(?:run|injection|acquisition|measurement) ?(?:sequence|index)",
        rf"injection{_NUMBERED}",
    ),
    "confounder": (
        r"(?:(?:patient|subject|donor|maternal|gestational|sample) ?)?(?:age|alter|edad)"
        rf"(?: ?(?:at|group|band|category|range)\b.*)?{_UNIT}",
        r"(?:patient ?)?(?:sex|gender|geschlecht|sexo)(?: ?(?:code|m f|f m))?",
        rf"(?:sample ?)?(?:storage|stored|freezer)(?: ?(?:time|duration|length|period))?{_UNIT}",
        r"(?:time|years|months|days) ?(?:in|of)? ?(?:storage|stored|freezer|frozen)",
        r"(?:collection|sampling|draw) ?(?:date|year)|(?:date|year) of (?:collection|sampling)",
    ),
    "date": (
        rf"{_MEASURING}(?:date|datetime|date time|timestamp|datum|fecha)",
        rf"(?:run|acquisition|acq|measurement) ?{_WHEN}",
        rf"{_WHEN} ?(?:of )?(?:run|measured|measurement|acquired|acquisition|analysis|analy[sz]ed)",
        r"acquired|measured(?: on)?",
    ),
    "batch": (
        rf"{_MEASURING}(?:batch|plate|platte|placa|chip|biochip|slide|bioprocessor|site|cent(?:re|er)"
        r"|hospital|clinic|institution|institute|laboratory|lab|run|day|session|operator|technician"
        rf"|analyst|instrument|machine|device|spectrometer|scanner|lot|experiment|exp)(?:e?s)?{_NUMBERED}",
        rf"(?:maldi|ms) ?target{_NUMBERED}|target ?(?:id|no|nr|number)",
    ),
}
_COMPILED = {name: re.compile("|".join(patterns)) for name, patterns in _PATTERNS.items()}
_CLINICAL = re.compile(
    r"(?:.* )?(?:grade|stage|subtype|type|histology|tissue|treatment|therapy|dose|genotype|"
    r"species|genus|ethnicity|race|smoking|status|score|bmi|weight|height|replicate|rep|split|set)"
)


@lru_cache(maxsize=4096)
def meaning(header: str) -> Meaning | None:
    """``Patient_ID`` is a subject, ``MALDI plate no.`` a batch; ``tumour site`` is neither."""
    words = _words(header)
    return next((name for name, pattern in _COMPILED.items() if pattern.fullmatch(words)), None)


def is_biology(header: str) -> bool:
    """Whether a header names a trait that different subjects share, such as grade."""
    return bool(_CLINICAL.fullmatch(_words(header)))


def _words(header: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", header))
    return " ".join(re.findall(r"[^\W_]+|#", spaced.lower()))
