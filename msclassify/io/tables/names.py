"""What the names in a table tell: which are annotations, which are m/z values, which repeat."""

import re
from collections.abc import Sequence

import numpy as np

from msclassify.arrays import Floats
from msclassify.io.headers import meaning
from msclassify.io.numerals import ungrouped


def _words(pattern: str) -> re.Pattern[str]:
    """Matches a whole header in any case; a space stands for any punctuation, or none."""
    return re.compile(r"\W*(?:" + pattern.replace(" ", r"[\W_]*") + r")\W*", re.IGNORECASE)


_ID = "(?: (?:id|name|no|nr|number|code|accession)s?)*"
SAMPLE_NAME = _words(
    f"(?:spectrum|spectra|samples?|file|patient|subject|specimen|array|isolate|case|donor){_ID}"
)
FEATURE_NAME = _words(
    "(?:features?|genes?|probes?|probe set|peaks?|proteins?|peptides?|transcript|clone|entrez"
    f"|entrez gene|accession|symbol|gene symbol|metabolite|compound|lipid|variable){_ID}"
    "|id ref|m z|mass|(?:peptide |modified )?sequence(?: modifications?)?"
)
ANY_NAME = _words(r"|id|name|index|no|row|row names?|unnamed \d+")
CLASS = _words("class|classes|class label|labels?|diagnosis")
GROUP = _words("groups?")
TOTAL = _words(
    "(?:grand |row |column )?(?:totals?|sum)|tic|total (?:ion current|ion count|intensity|area)"
)
SAMPLE_NOTE = _words(
    "groups?|condition|phenotype|outcome|status|response|target|disease|type|subtype|stage|grade"
    "|order|run order|role|split|fold|replicate|cohort|time|n spectra|notes?|comments?|total|sum"
    "|mean|average|spot|well"
    # The class once more, and what a clinic records. No gene is called any of these.
    "|(?:class|label|group|diagnosis|outcome|status|disease|target) (?:code[sd]?|id|no|num|number"
    "|numeric|int|binary|bin|enc|encoded|idx|index)|(?:is|has)[\\W_][a-z]{3}.*"
    "|bmi|(?:body )?(?:weight|height)(?: (?:kg|cm|m))?|smok(?:er|ing)(?: status)?|pack years"
    "|ethnicity|race|(?:tumou?r|tnm|clinical|histological) (?:size|stage|grade)(?: [cm]m)?"
    "|gleason(?: score)?|ecog|recurrence|relapse|death|dead|event|censored"
    "|(?:overall )?survival(?: (?:time|days|months|years|status))?|follow up(?: (?:days|months))?"
    "|(?:os|pfs|dfs|rfs) (?:time|days|months|years|status|event)"
)
FEATURE_NOTE = _words(
    "(?:gene )?(?:description|title)|identifier|chr|chromosome|start|end|strand|length|charge|rt"
    "|retention time|gweight|eweight|notes?|comments?|total|sum|mean|average|p value|fold change"
    "|score|q value|fdr|(?:sequence )?coverage|unique peptides|psms?"
    "|mol(?:ecular)? weight(?: k?da)?|modifications?|formula|adduct"
)
CALL = _words(r"(?:.*[\W_])?(?:call|abs call|detection|detection p val(?:ue)?)(?: \d+)?")
MZ = _words("m z|mass|mass da")

_MZ_VALUE = re.compile(
    r"(?:(?P<word>m[/_.]?z|mass)|x|m|peak)?[\s_.:=]*(?P<value>\d+(?:\.\d+(?:e\+?\d\d?)?)?)"
    r"\s*(?P<unit>da|m/z)?(?:#\d+)?",
    re.IGNORECASE,
)
_LOWEST_MZ = 20.0


def describes_samples(header: str) -> bool:
    """Whether numbers under this header are notes on the samples, and no feature."""
    words = (SAMPLE_NAME, CLASS, SAMPLE_NOTE, ANY_NAME)
    return any(word.fullmatch(header) for word in words) or meaning(header) is not None


def mz_values(names: Sequence[str], stated: bool = False) -> Floats:
    """The m/z that each name gives, or NaN. Whole numbers alone are ids, unless ``stated`` m/z."""
    matches = [_MZ_VALUE.fullmatch(ungrouped(name)) for name in names]
    values = np.array([float(m["value"]) if m else np.nan for m in matches])
    marked = np.array([bool(m and (stated or m["word"] or m["unit"])) for m in matches], bool)
    bare = values[~marked & ~np.isnan(values)]
    if not (bare.size and bare.min() >= _LOWEST_MZ and np.mean(bare % 1 > 0) >= 0.4):
        values[~marked] = np.nan
    return values
