"""The stores in h5py and anndata, and back again. Run from the top of the repository."""

from pathlib import Path
from tempfile import TemporaryDirectory

import anndata
import h5py

import msclassify as ms

with TemporaryDirectory() as scratch:
    out = Path(scratch)
    ms.process("data/demo", out, report=False)

    with h5py.File(out / "spectra.h5") as file:
        mz, first = file["mz"][:], file["intensity"][0]
        print(f"The first spectrum is highest at m/z {mz[first.argmax()]:.1f}")

    data = anndata.read_h5ad(out / "features.h5ad")
    data[:, data.var["mz"] > 3000].copy().write_h5ad(out / "heavy.h5ad")

    result = ms.discover(out / "heavy.h5ad", method="roc+lda", repeats=2, permutations=0, jobs=1)
    print("AUC {estimate:.2f} from the peaks above m/z 3,000".format(**result.performance["auc"]))
