"""Speed and memory beside MALDIquant, MaldiAMRKit and scikit-learn, as a Markdown table.

python benchmarks/speed.py [CASE ...] [--amrkit PYTHON] [--scale 0.1] [--scratch FOLDER]

Needs the extra `test`, the public data in $MSCLASSIFY_DATA, two idle cores and 6 GB of disk.
A case whose peer is missing says how to get it.
"""

import argparse
import os
import platform
import shutil
import subprocess
import sys
from contextlib import chdir
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import joblib
import psutil
from timing import inputs
from timing.measuring import inner, whole

HERE = Path(__file__).resolve().parent
GET_MALDIQUANT = "apt install r-cran-maldiquant r-cran-maldiquantforeign"
GET_AMRKIT = "python -m venv peer && peer/bin/pip install maldiamrkit; add --amrkit peer/bin/python"

BRIEF = ("--permutations", 2)  # Each of the usual 99 costs the same.


class MissingPeer(Exception):
    pass


def require(command, advice):
    if not shutil.which(command[0]) or subprocess.run(command, capture_output=True).returncode:
        raise MissingPeer(advice)


def require_maldiquant():
    require(["Rscript", "-e", "library(MALDIquantForeign)"], GET_MALDIQUANT)


def scaled(count, least=1):
    return max(round(count * options.scale), least)


def ours(command, input, *more, jobs=2, runs=1):
    out = options.scratch / "out"

    def fresh():  # A second run into the same folder would reuse the first one's work.
        shutil.rmtree(out, ignore_errors=True)
        return [
            sys.executable,
            "-m",
            "msclassify",
            command,
            input,
            "-o",
            out,
            "--jobs",
            jobs,
            *more,
        ]

    return whole(fresh, runs)


@cache
def compile_kernels():
    ours("discover", inputs.study(options.scratch, "bruker", 40), "--repeats", 1, *BRIEF)


@cache
def on_study(command, format="bruker", count=2000, jobs=2):
    compile_kernels()
    folder = inputs.study(options.scratch, format, scaled(count, 40))
    if command == "discover":
        return ours(command, folder, "--repeats", 1, *BRIEF)
    return ours(command, folder, jobs=jobs, runs=3 if count <= 2000 else 1)


def call(name, runs, *arguments, python=sys.executable):
    return inner([python, "-m", "timing.calls", name, runs, *arguments])


def row(case, mine, against="", other=None, ratio="", target=""):
    def cells(cost):
        if cost is None:
            return ["", ""]
        time = f"{cost.seconds:.1f} s" if cost.seconds >= 1 else f"{1000 * cost.seconds:.3g} ms"
        return [time, f"{cost.megabytes:,.0f} MB"]

    print("| " + " | ".join([case, *cells(mine), against, *cells(other), ratio, target]) + " |")


def faster(case, mine, against, other, target):
    row(case, mine, against, other, f"{other.seconds / mine.seconds:.3g} × faster", f"{target} ×")


def process(format, title, target):
    require_maldiquant()
    count = scaled(2000, 40)
    spectra = inputs.study(options.scratch, format, count) / "spectra"
    peer = whole(lambda: ["Rscript", "timing/process.R", spectra, options.scratch / "peaks.csv"])
    faster(f"`process`, {count:,} {title}", on_study("process", format), "MALDIquant", peer, target)


def steps_maldiquant():
    require_maldiquant()
    path, points = inputs.arrays(options.scratch, "pancreas")
    peer = inner(["Rscript", "preprocessing.R", "time", path, points], 1e-3)
    mine = call("tutorial_steps", 21, path, points)
    faster(f"Per-spectrum steps, {points:,} points", mine, "MALDIquant", peer, 15)


def steps_amrkit():
    require([options.amrkit, "-c", "import maldiamrkit"], GET_AMRKIT)
    path, points = inputs.arrays(options.scratch, "species")
    peer = call("amrkit_steps_peer", 7, path, points, python=options.amrkit)
    mine = call("amrkit_steps", 21, path, points)
    faster(f"Per-spectrum steps, {points:,} points", mine, "MaldiAMRKit", peer, 8)


def beside_scikit_learn(name, size, title, peer, target):
    mine, other = call(name, 5, size), call(f"{name}_peer", 1, size)
    faster(title.format(size), mine, f"scikit-learn's {peer}", other, target)


def cores():
    two, one = on_study("process"), on_study("process", jobs=1)
    faster(f"`process`, {scaled(2000, 40):,} spectra", two, "`--jobs 1`", one, 1.7)
    breast = (inputs.DATA / "studies/breast", "--repeats", scaled(10), "--permutations", scaled(99))
    two, one = (ours("discover", *breast, jobs=jobs) for jobs in (2, 1))
    faster("`discover`, the breast study", two, "`--jobs 1`", one, 1.7)


def labels():
    compile_kernels()
    folder = inputs.study(options.scratch, "bruker", scaled(120, 40))
    sheet, names = inputs.ten_labels(folder)
    one, ten = (
        ours("discover", folder, "--samples", sheet, *(f"--label={name}" for name in chosen))
        for chosen in (names[:1], names)
    )
    ratio = f"{ten.seconds / one.seconds:.3g} × the time"
    row("`discover`, 10 labels", ten, "one label", one, ratio, "at most 6 ×")


def large_study():
    for command in ("process", "discover"):
        small, large = on_study(command), on_study(command, count=20000)
        title, against = (
            f"`{command}`, {scaled(20000, 40):,} spectra",
            f"{scaled(2000, 40):,} spectra",
        )
        ratio = f"{large.seconds / small.seconds:.3g} × the time"
        row(title, large, against, small, ratio, "at most 12 ×, under 1,500 MB")


def large_table():
    compile_kernels()
    samples, features = scaled(1000, 40), scaled(50000, 100)
    table = inputs.table(options.scratch, samples, features)
    cost = ours("discover", table, "--folds", 2, "--repeats", 1, "--permutations", 0)
    row(f"`discover`, table of {samples:,} × {features:,}", cost, target="works")


CASES = {
    "bruker": lambda: process("bruker", "Bruker spectra", 10),
    "csv": lambda: process("csv", "CSV files", 10),
    "mzml": lambda: process("mzML", "mzML files", 5),
    "steps-maldiquant": steps_maldiquant,
    "steps-amrkit": steps_amrkit,
    "svm-rfe": lambda: beside_scikit_learn("rfe", scaled(2000), "`svm-rfe`, 72 × {:,}", "RFE", 50),
    "bds": lambda: beside_scikit_learn(
        "boosting", scaled(7129), "`bds`, 72 × {:,}", "AdaBoostClassifier", 50
    ),
    "nested": lambda: beside_scikit_learn(
        "nested", scaled(2), "`discover`, colon, 5 folds × {}", "GridSearchCV", 10
    ),
    "cores": cores,
    "labels": labels,
    "large-study": large_study,
    "large-table": large_table,
}


def hardware():
    listing, processor = Path("/proc/cpuinfo"), platform.processor()
    if listing.exists() and "model name" in (text := listing.read_text()):
        processor = text.partition("model name")[2].splitlines()[0].strip("\t :")
    return (
        f"{processor}, {joblib.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} "
        "GiB; "
        f"{platform.system()} {platform.machine()}, Python {platform.python_version()}."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", nargs="*", help=f"of {', '.join(CASES)}; by default all")
    parser.add_argument("--amrkit", default=sys.executable, help="a Python that has MaldiAMRKit")
    parser.add_argument("--scale", type=float, default=1, help="shrinks the inputs, for a trial")
    parser.add_argument("--scratch", type=Path, help="keeps the inputs for another run")
    options = parser.parse_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"unknown cases: {', '.join(unknown)}")
    options.amrkit = str(Path(shutil.which(options.amrkit) or options.amrkit).absolute())
    os.environ["MSCLASSIFY_DATA"] = str(inputs.DATA)
    sys.stdout.reconfigure(line_buffering=True)
    with TemporaryDirectory(prefix="msclassify-speed-") as temporary:
        options.scratch = Path(options.scratch or temporary).absolute()
        options.scratch.mkdir(parents=True, exist_ok=True)
        print(f"{hardware()}\n")
        print(
            "| Case | Time | Memory | Against | Time | Memory | Ratio | Target |\n"
            + "|---" * 8
            + "|"
        )
        with chdir(HERE):
            for name in options.cases or CASES:
                try:
                    CASES[name]()
                except MissingPeer as advice:
                    row(name, None, f"Its peer is missing: `{advice}`")
