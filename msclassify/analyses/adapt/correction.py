"""A model corrected for another site. Its rule stays as it is; the measuring is what changes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from msclassify.analyses.adapt.site_shift import Mix, site_shift
from msclassify.arrays import Floats, Ints, means_by
from msclassify.errors import InputError
from msclassify.model.frozen import FrozenModel
from msclassify.model.peaks import PeakPreprocessor
from msclassify.model.table import TablePreprocessor
from msclassify.preprocessing.alignment import landmarks
from msclassify.preprocessing.cohort import Cohort, Measured
from msclassify.preprocessing.processed import ProcessedSpectra

_WIDEST_OFFSET_PPM = 20_000.0
_LEAST_MATCHED = 0.3  # of the clearest peaks; chance matches about a fifth in so wide a search


def for_table(
    model: FrozenModel, X: Floats, names: Sequence[str], sample: Ints, mix: Mix
) -> FrozenModel:
    """From local rows ``X``. ``mix`` has an entry for each distinct ``sample`` code, ascending."""
    if not isinstance(model.preprocessor, TablePreprocessor):
        raise InputError("the model was made from raw spectra", "adapt it with raw spectra too")
    home = replace(model.preprocessor, site=None)
    X, adapter, gain = home.arrange(X, names, model.panel), home.adapter, home.adapter.gain
    given = pd.Index(home.inputs).isin(names)
    if gain is not None:
        logs = gain.evened(X, gain.shown_by(given, pd.Index(home.inputs).isin(model.panel)))
        means = pd.DataFrame(logs).groupby(sample).mean().to_numpy()
        site = site_shift(lambda shift: means - shift, mix.at_home(gain.levels, home.inputs), mix)
    else:

        def of_inputs(shift: Floats) -> Floats:
            whole = np.full(len(home.inputs), np.median(shift))
            whole[adapter.kept] = shift
            return whole

        def values_at(shift: Floats) -> Floats:
            values = adapter.apply(replace(home, site=of_inputs(shift)).as_at_home(X))
            values[:, np.isnan(X[:, adapter.kept]).all(axis=0)] = np.nan
            return means_by(values, sample)

        usual = mix.at_home(home.usual.centre, home.inputs[adapter.kept])
        site = of_inputs(site_shift(values_at, usual, mix, adapter.log_base != 0))
    return replace(model, preprocessor=replace(home, site=site))


def uncorrected(model: FrozenModel, spectra: ProcessedSpectra | None, rows: Ints) -> FrozenModel:
    """Without any earlier site's correction, but able to align this one's ``spectra``."""
    own, peaks = model.preprocessor, model.peaks
    if spectra is not None and peaks is not None:
        peaks = _realigned(peaks, spectra, rows)
    if isinstance(own, TablePreprocessor):
        return replace(model, preprocessor=replace(own, site=None), table_peaks=peaks)
    return replace(model, preprocessor=peaks or own)


def for_spectra(
    model: FrozenModel, spectra: ProcessedSpectra, rows: Ints, sample: Ints, mix: Mix
) -> FrozenModel:
    """The same from local spectra, which were processed as the model needs them."""
    assert model.peaks is not None
    peaks = _realigned(model.peaks, spectra, rows)
    cohort, settings = peaks.cohort, peaks.instrument.settings
    measured, owner = peaks.measure(spectra, rows, sample)
    site: Floats = np.zeros(len(cohort.mz))
    if settings.quantity != "presence":
        site = site_shift(
            lambda shift: cohort.merge(measured.X / 2**shift, owner),
            mix.at_home(_home_means(cohort, settings.quantity), cohort.names),
            mix,
            logged=bool(cohort.log_base),
        )
    same = np.array_equal(cohort.mz, cohort.common.mz) and settings.quantity != "presence"
    site_common = site if same else _common_shift(cohort, measured, owner)
    peaks = replace(peaks, cohort=replace(cohort, site=site, site_common=site_common))
    if settings.max_distance is None:
        peaks = _with_local_limit(peaks, *peaks.measure(spectra, rows, sample))
    if isinstance(model.preprocessor, PeakPreprocessor):
        return replace(model, preprocessor=peaks)
    return replace(model, preprocessor=replace(model.preprocessor, site=None), table_peaks=peaks)


def _realigned(peaks: PeakPreprocessor, spectra: ProcessedSpectra, rows: Ints) -> PeakPreprocessor:
    """Without any earlier correction, and searching as far as the site's mass offset needs."""
    instrument, cohort = peaks.instrument, replace(peaks.cohort, site=None, site_common=None)
    reference, method = cohort.aligner.reference, instrument.settings.alignment
    if method != "none" and len(reference.mz) >= reference.min_matches:
        tables = [table for block in spectra.blocks(np.sort(rows)) for table in block.peaks]
        marks = landmarks(tables, instrument.mz)
        wide = replace(reference, max_shift_ppm=max(reference.max_shift_ppm, _WIDEST_OFFSET_PPM))
        warps = wide.warps(marks, instrument.mz, method)
        possible = np.minimum((marks.weight > 0).sum(axis=1), len(reference.mz))
        if (fits := warps.trusted & (warps.matched >= _LEAST_MATCHED * possible)).mean() < 0.5:
            raise InputError(
                "most of these spectra share too few peaks with the model, even with a mass "
                "offset of up to 2%",
                "check that they are of the same kind of sample, and calibrated",
            )
        reach = abs(float(np.median(warps.shift_ppm[fits]))) + instrument.max_shift_ppm
        reference = replace(reference, max_shift_ppm=max(reference.max_shift_ppm, reach))
    aligner = replace(cohort.aligner, reference=reference)
    return replace(peaks, cohort=replace(cohort, aligner=aligner))


def _home_means(cohort: Cohort, quantity: str) -> Floats:
    """The features' means in training. Files of version 1 have only the common peaks' medians."""
    if cohort.usual is not None:
        return np.asarray(cohort.usual[0])
    if quantity != "area" or not np.array_equal(cohort.mz, cohort.common.mz):
        raise InputError(
            "this model does not hold the usual levels of its features",
            "run discover again, and adapt the new model",
        )
    areas = np.maximum(cohort.levels, 0) * cohort.windows.width_da
    return np.asarray(cohort.merge(areas[None], np.zeros(1, dtype=np.intp))[0])


def _common_shift(cohort: Cohort, measured: Measured, sample: Ints) -> Floats:
    """For common peaks that are not the features, and only serve to judge a spectrum."""
    local, noise = np.median(means_by(measured.common, sample), axis=0), cohort.common.noise
    return np.log2((np.maximum(local, 0) + noise) / (np.maximum(cohort.levels, 0) + noise))


def _with_local_limit(
    peaks: PeakPreprocessor, measured: Measured, sample: Ints
) -> PeakPreprocessor:
    """Spectra may scatter more at the site than at home. The no-call limit may triple for it."""
    novelty = peaks.cohort.novelty
    far = float(np.quantile(novelty.distance(measured.profiles, sample), 0.75))
    limit = float(np.clip(2 * far, novelty.limit, 3 * novelty.limit))
    return replace(peaks, cohort=replace(peaks.cohort, novelty=replace(novelty, limit=limit)))


def with_local_resemblance(model: FrozenModel, X: Floats, sample: Ints) -> FrozenModel:
    """The same for the distance from the classes. ``X`` are the corrected local features."""
    if (known := model.resemblance) is None:
        return model
    excess = known.excess(X, np.unique(sample, return_counts=True)[1], model.rule.decide(X)[1])
    times = float(np.clip(2 * np.quantile(excess, 0.75), 1, 3))
    return replace(model, resemblance=replace(known, limit=times * known.limit))
