import pytest

from msclassify.config.preprocessing import Preprocessing
from msclassify.errors import InputError


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"snr": 0}, "snr must be above 0"),
        ({"peak_width_da": float("nan")}, "peak_width_da must be above 0"),
        ({"mz_min": 5000, "mz_max": 2000}, "below mz_max"),
        ({"exclude_mz": [[3000, 2000]]}, r"\[low, high\]"),
        ({"exclude_mz": [[2000, 3000]], "peaks_mz": [2500]}, "covers an m/z"),
        ({"baseline": "tophat"}, "top-hat"),
        ({"normalization": "peak"}, "normalization_mz"),
        ({"min_frequency": 25}, "from 0 to 1"),
        ({"bin_da": 3}, "needs peak_list"),
        ({"peak_width_da": 3, "peak_width_ppm": 900}, "not both"),
    ],
)
def test_contradictory_settings_are_explained(values, message):
    with pytest.raises(InputError, match=message):
        Preprocessing().updated(values)
