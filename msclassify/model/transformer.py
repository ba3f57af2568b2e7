"""Preprocessing as a step of a scikit-learn pipeline."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Self, cast

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import NotFittedError

from msclassify.config.file import ConfigSource, load_config
from msclassify.errors import InputError
from msclassify.model.peaks import PeakPreprocessor
from msclassify.preprocessing.cohort import fit_cohort
from msclassify.preprocessing.instrument import SAMPLE_SIZE, measure_instrument
from msclassify.preprocessing.processed import InMemory
from msclassify.spectrum import Spectrum, is_openms

if TYPE_CHECKING:  # scikit-learn has no types, and would pass that on to this class.
    from msclassify.estimator.protocol import Parameters as _Base
else:
    from sklearn.base import BaseEstimator, TransformerMixin

    class _Base(TransformerMixin, BaseEstimator):
        pass


class PeakTransformer(_Base):
    """From a list of ``Spectrum`` to a matrix, with one row a spectrum and one column a peak.

    ``fit`` learns the peak width, the alignment and the peak list. In a pipeline that happens
    inside each fold. Keep replicates in one fold, as ``GroupKFold`` does.

    Parameters
    ----------
    config
        A TOML file or its tables, of which ``[preprocessing]`` applies.

    Attributes
    ----------
    mz_
        The m/z of each column.
    """

    def __init__(self, config: ConfigSource | None = None) -> None:
        self.config = config

    def fit(self, X: Iterable[Spectrum], y: object = None) -> Self:
        """Learn from the spectra that pass quality control.

        Parameters
        ----------
        X
            Raw spectra. Those with the same ``metadata["sample"]`` are replicates.
        y
            Not used.
        """
        spectra, settings = _listed(X), load_config(self.config).preprocessing
        chosen = np.unique(np.linspace(0, len(spectra) - 1, SAMPLE_SIZE).round().astype(int))
        instrument = measure_instrument([spectra[i] for i in chosen], settings)
        processed = [instrument.process(spectrum) for spectrum in spectra]
        rows = np.flatnonzero([not one.problem for one in processed])
        names = [str(spectra[row].metadata.get("sample") or f"row {row}") for row in rows]
        samples = np.unique(names, return_inverse=True)[1]
        cohort = fit_cohort(instrument, InMemory(processed), rows, samples)
        self.preprocessor_ = PeakPreprocessor(instrument, cohort)
        self.mz_: NDArray[np.float64] = cohort.mz.astype(np.float64)
        return self

    def transform(self, X: Iterable[Spectrum]) -> NDArray[np.float64]:
        """Each spectrum's peak intensities, by default as log2 areas.

        Parameters
        ----------
        X
            Raw spectra. One that fails quality control raises ``InputError``.

        Returns
        -------
        numpy.ndarray
            A row for each spectrum, and a column for each of ``mz_``.
        """
        spectra, fitted = _listed(X), self._fitted()
        processed = [fitted.instrument.process(spectrum) for spectrum in spectra]
        for number, (spectrum, one) in enumerate(zip(spectra, processed, strict=True)):
            if one.problem:
                name = spectrum.metadata.get("name", f"at position {number}")
                raise InputError(
                    f"the spectrum {name} cannot be used ({one.problem})", "leave it out"
                )
        rows = np.arange(len(spectra))
        return np.asarray(fitted.apply(InMemory(processed), rows, rows)[0], dtype=np.float64)

    def fit_transform(self, X: Iterable[Spectrum], y: object = None) -> NDArray[np.float64]:
        """``fit``, then ``transform``.

        Parameters
        ----------
        X, y
            As for ``PeakTransformer.fit``.
        """
        spectra = _listed(X)
        return self.fit(spectra).transform(spectra)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """The columns' names, such as ``mz_2009.1``.

        Parameters
        ----------
        input_features
            Not used. scikit-learn passes it.
        """
        return np.array(self._fitted().names, dtype=object)

    def _fitted(self) -> PeakPreprocessor:
        if not hasattr(self, "preprocessor_"):
            raise NotFittedError("this PeakTransformer is not fitted yet; call fit first")
        return self.preprocessor_


def _listed(X: Iterable[Spectrum]) -> list[Spectrum]:
    spectra = list(X) if isinstance(X, Iterable) else []
    if is_openms(X, "MSExperiment"):
        spectra = [each for each in cast(list[Any], spectra) if each.getMSLevel() <= 1]
    spectra = [Spectrum.from_pyopenms(s) if is_openms(s, "MSSpectrum") else s for s in spectra]
    if not spectra or not all(isinstance(spectrum, Spectrum) for spectrum in spectra):
        raise InputError("PeakTransformer takes a list of Spectrum, such as read_spectra gives")
    return spectra
