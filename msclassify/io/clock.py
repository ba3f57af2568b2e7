"""Times of acquisition, which files give in any zone or in none."""

from collections import Counter
from contextlib import suppress
from datetime import datetime

import pandas as pd


def iso_time(text: str) -> str:
    """In ISO 8601, to the second and with its zone if it has one; "" if ``text`` is no time."""
    try:
        return datetime.fromisoformat(text.strip()).replace(microsecond=0).isoformat()
    except ValueError:
        return ""


def on_one_clock(times: pd.Series) -> pd.Series:
    """Without zones: those that have one are moved to the commonest. Other text stays as it is.

    UTC counts last, as converters write it wherever the lab is.
    """
    moments = {
        text: datetime.fromisoformat(iso) for text in times.unique() if (iso := iso_time(text))
    }
    zoned = {text: moment for text, moment in moments.items() if moment.tzinfo}
    if not zoned:
        return times
    counts = Counter(moment.tzinfo for moment in zoned.values())
    zone = max(
        counts, key=lambda zone: (bool(zone and zone.utcoffset(None)), counts[zone], str(zone))
    )
    moved = {}
    for text, moment in zoned.items():
        with suppress(OverflowError):  # The year 1 stands for no date in .NET.
            moved[text] = moment.astimezone(zone).replace(tzinfo=None).isoformat()
    return times.map(lambda text: moved.get(text, text)).astype(object)
