"""Speed and memory beside other tools, an earlier release and smaller inputs.

python benchmarks/speed.py [CASE ...] [--baseline PYTHON] [--amrkit PYTHON] [--runs 1] [--scale 0.1]

Needs the extra `test`, the public data in $MSCLASSIFY_DATA, two idle cores and 8 GB of disk.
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
from itertools import count as numbers
from pathlib import Path
from tempfile import TemporaryDirectory

import joblib
import psutil
from timing import inputs
from timing.measuring import in_turns, inner

HERE = Path(__file__).resolve().parent
GET_MALDIQUANT = "apt install r-cran-maldiquant r-cran-maldiquantforeign"
GET_AMRKIT = "python -m venv peer && peer/bin/pip install maldiamrkit; add --amrkit peer/bin/python"
GET_BASELINE = "install a release in a venv of its own; add --baseline THAT/bin/python"
BREAST, ALGAE, ISOLATES = (inputs.DATA / "studies" / n for n in ("breast", "algae_ldi", "isolates"))
MICROMASS = inputs.DATA / "tables/micromass/table.csv.gz"
BRIEF = ("--repeats", 1, "--folds", 2, "--permutations", 1)
ENDINGS = {"predict": ".csv", "identify": ".csv", "sheet": ".csv", "export": ".csv"}
ENDINGS |= {"library": ".h5", "adapt": ".h5"}
WITHOUT_JOBS = ("sheet", "inspect", "export")


class MissingPeer(Exception):
    pass


def require(command, advice):
    if not shutil.which(command[0]) or subprocess.run(command, capture_output=True).returncode:
        raise MissingPeer(advice)


def require_maldiquant():
    require(["Rscript", "-e", "library(MALDIquantForeign)"], GET_MALDIQUANT)


def scaled(count, least=1):
    return max(round(count * options.scale), least)


def runs(usual):
    return min(usual, options.runs or usual)


def output(command, name="out"):
    return options.scratch / name / f"{command}{ENDINGS.get(command, '')}"


def side(command, *arguments, jobs=2, python=sys.executable, name="out", variables=None):
    """For ``in_turns``. It writes to ``output(command, name)``."""
    out = output(command, name)
    arguments += ("-o", out) * (command != "inspect")
    arguments += ("--jobs", jobs) * bool(jobs and command not in WITHOUT_JOBS)
    # The other release must not find this one on the path.
    variables = (variables or {}) | ({} if python == sys.executable else {"PYTHONPATH": None})

    def fresh():  # A second run into the same folder would reuse the first one's work.
        shutil.rmtree(out.parent, ignore_errors=True)
        out.parent.mkdir()
        return [python, "-m", "msclassify", command, *arguments], variables

    return fresh


@cache
def made(command, *arguments, python=sys.executable):
    """The output of a run that is not timed. It also compiles the kernels that it needs."""
    name = f"made-{next(NUMBERS)}"
    in_turns(side(command, *arguments, python=python, name=name))
    return output(command, name)


def study(count, format="bruker"):
    return inputs.study(options.scratch, format, scaled(count, 40))


def small_model(python=sys.executable):
    return made("discover", study(40), *BRIEF, python=python) / "model.h5"


def beside_baseline(case, usual_runs, command, arguments):
    """``arguments`` are a function of the Python, which may first make what they name."""
    if options.baseline is None:
        raise MissingPeer(GET_BASELINE)
    pythons = sys.executable, options.baseline
    sides = [side(command, *arguments(python), python=python) for python in pythons]
    new, old = in_turns(*sides, runs=runs(usual_runs))
    faster(case, new, "the baseline", old)


def call(name, runs, *arguments, python=sys.executable):
    return inner([python, "-m", "timing.calls", name, runs, *arguments])


def row(case, mine, against="", other=None, ratio=""):
    def cells(cost):
        if cost is None:
            return ["", ""]
        time = f"{cost.seconds:.1f} s" if cost.seconds >= 1 else f"{1000 * cost.seconds:.3g} ms"
        return [time, f"{cost.megabytes:,.0f} MB"]

    print("| " + " | ".join([case, *cells(mine), against, *cells(other), ratio]) + " |")


def faster(case, mine, against, other):
    row(case, mine, against, other, f"{other.seconds / mine.seconds:.3g} × faster")


def slower(case, mine, against, other):
    time, memory = mine.seconds / other.seconds, mine.megabytes / other.megabytes
    row(case, mine, against, other, f"{time:.3g} × the time, {memory:.2g} × the memory")


def process(format, title, count=2000, usual_runs=5):
    require_maldiquant()
    made("process", study(40, format))
    folder = study(count, format)
    script = ["Rscript", "timing/process.R", folder / "spectra", options.scratch / "peaks.csv"]
    mine, peer = in_turns(side("process", folder), lambda: (script, {}), runs=(runs(usual_runs), 1))
    faster(f"`process`, {scaled(count, 40):,} {title}", mine, "MALDIquant", peer)


def steps_maldiquant():
    require_maldiquant()
    path, points = inputs.arrays(options.scratch, "pancreas")
    peer = inner(["Rscript", "preprocessing.R", "time", path, points], 1e-3)
    mine = call("tutorial_steps", 21, path, points)
    faster(f"Per-spectrum steps, {points:,} points", mine, "MALDIquant", peer)


def steps_amrkit():
    require([options.amrkit, "-c", "import maldiamrkit"], GET_AMRKIT)
    path, points = inputs.arrays(options.scratch, "species")
    peer = call("amrkit_steps_peer", 7, path, points, python=options.amrkit)
    mine = call("amrkit_steps", 21, path, points)
    faster(f"Per-spectrum steps, {points:,} points", mine, "MaldiAMRKit", peer)


def beside_scikit_learn(name, size, title, peer):
    mine, other = call(name, 5, size), call(f"{name}_peer", 1, size)
    faster(title.format(size), mine, f"scikit-learn's {peer}", other)


def cores():
    folder = study(20000)
    made("process", folder)  # Then neither side is the one that finds the files on disk only.
    two, one = in_turns(*(side("process", folder, jobs=jobs) for jobs in (2, 1)), runs=runs(3))
    faster(f"`process`, {scaled(20000, 40):,} Bruker spectra", two, "`--jobs 1`", one)


def matrix():
    made("process", study(40, "csv"))
    count = scaled(2000, 40)
    given = inputs.matrix(options.scratch, count), study(2000, "csv")
    one, many = in_turns(*(side("process", input) for input in given), runs=runs(3))
    slower(f"`process`, a matrix of {count:,} spectra", one, "CSV files", many)


def library():
    def arguments(python):
        made("library", ISOLATES, python=python)
        return [ALGAE]

    beside_baseline("`library`, algae_ldi", 3, "library", arguments)


def identify():
    def arguments(python):
        return made("library", ISOLATES, python=python), ISOLATES

    beside_baseline("`identify`, isolates", 5, "identify", arguments)


def predict():
    spectrum = study(40) / "spectra/S00000/0_A1"
    beside_baseline("`predict`, one spectrum", 9, "predict", lambda p: (small_model(p), spectrum))


def discover(name, input):
    def arguments(python):
        made("discover", input, *BRIEF, python=python)
        return input, *BRIEF * (options.scale < 1)

    beside_baseline(f"`discover`, {name}", 3, "discover", arguments)


def first_run():
    made("discover", BREAST, *BRIEF)
    with TemporaryDirectory() as empty:
        variables = dict.fromkeys(("NUMBA_CACHE_DIR", "MPLCONFIGDIR"), empty)
        first, second = in_turns(*(side("discover", BREAST, variables=variables) for _ in range(2)))
    slower("The first `discover`, breast", first, "the second", second)


def labels():
    small_model()
    sheet, names = inputs.ten_labels(folder := study(120))
    one, ten = in_turns(
        *(
            side("discover", folder, "--samples", sheet, *(f"--label={name}" for name in chosen))
            for chosen in (names[:1], names)
        )
    )
    slower("`discover`, 10 labels", ten, "one label", one)


#: For each kind of input: one of a size, and the usual smaller size.
KINDS = {
    "spectra": (study, 200),
    "samples": (lambda n: inputs.table(options.scratch, scaled(n, 40), 200), 200),
    "features": (lambda n: inputs.table(options.scratch, 100, scaled(n, 200)), 2000),
}


def growth(kind, commands, size=None):
    """Each command on an input, and on one that is ten times as large."""
    make, usual = KINDS[kind]
    size = size or usual
    model = made("discover", make(usual), *BRIEF) / "model.h5"

    def arguments(command, input):
        if command == "identify":
            return made("library", make(usual)), input
        if command == "export" and kind == "spectra":
            return [made("process", input)]
        return (model, input) if command in ("predict", "evaluate", "adapt") else [input]

    for command in commands:
        small, large = in_turns(
            *(side(command, *arguments(command, make(n))) for n in (size, 10 * size))
        )
        slower(
            f"`{command}`, {scaled(10 * size, 40):,} {kind}", large, f"{scaled(size, 40):,}", small
        )


def large_table():
    small_model()
    samples, features = scaled(1000, 40), scaled(50000, 100)
    table = inputs.table(options.scratch, samples, features)
    (cost,) = in_turns(side("discover", table, *BRIEF, jobs=None))
    row(f"`discover`, table of {samples:,} × {features:,}", cost)


def tests():
    command = [sys.executable, "-m", "pytest", "-q", "-n", "auto", "--dist", "worksteal"]
    with chdir(HERE.parent):
        row("The tests", *in_turns(lambda: (command, {"MSCLASSIFY_DATA": None})))


NUMBERS = numbers()
OTHERS = [
    "compare",
    "explore",
    "predict",
    "evaluate",
    "adapt",
    "library",
    "identify",
    "sheet",
    "inspect",
    "export",
]
CASES = {
    "bruker": lambda: process("bruker", "Bruker spectra"),
    "bruker-large": lambda: process("bruker", "Bruker spectra", 20000, 3),
    "csv": lambda: process("csv", "CSV files"),
    "mzml": lambda: process("mzML", "mzML files"),
    "cores": cores,
    "matrix": matrix,
    "library": library,
    "identify": identify,
    "predict": predict,
    "breast": lambda: discover("breast", BREAST),
    "micromass": lambda: discover("micromass", MICROMASS),
    "first-run": first_run,
    "labels": labels,
    "more-spectra": lambda: growth("spectra", ["process", "discover", *OTHERS]),
    "more-samples": lambda: growth("samples", ["discover", *OTHERS]),
    "more-features": lambda: growth("features", ["discover", *OTHERS]),
    "most-spectra": lambda: growth("spectra", ["process", "discover", *OTHERS], 2000),
    "most-samples": lambda: growth("samples", ["discover", *OTHERS], 2000),
    "large-table": large_table,
    "steps-maldiquant": steps_maldiquant,
    "steps-amrkit": steps_amrkit,
    "svm-rfe": lambda: beside_scikit_learn("rfe", scaled(2000), "`svm-rfe`, 72 × {:,}", "RFE"),
    "bds": lambda: beside_scikit_learn(
        "boosting", scaled(7129), "`bds`, 72 × {:,}", "AdaBoostClassifier"
    ),
    "nested": lambda: beside_scikit_learn(
        "nested", scaled(2), "`discover`, colon, 5 folds × {}", "GridSearchCV"
    ),
    "tests": tests,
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
    parser.add_argument("--baseline", help="a Python that has an earlier release")
    parser.add_argument("--runs", type=int, help="at most so many of each command")
    parser.add_argument("--amrkit", default=sys.executable, help="a Python that has MaldiAMRKit")
    parser.add_argument("--scale", type=float, default=1, help="shrinks the inputs, for a trial")
    parser.add_argument("--scratch", type=Path, help="keeps the inputs for another run")
    options = parser.parse_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"unknown cases: {', '.join(unknown)}")
    options.amrkit, options.baseline = (
        python and str(Path(shutil.which(python) or python).absolute())
        for python in (options.amrkit, options.baseline)
    )
    os.environ["MSCLASSIFY_DATA"] = str(inputs.DATA)
    sys.stdout.reconfigure(line_buffering=True)
    with TemporaryDirectory(prefix="msclassify-speed-") as temporary:
        options.scratch = Path(options.scratch or temporary).absolute()
        options.scratch.mkdir(parents=True, exist_ok=True)
        print(f"{hardware()}\n")
        print("| Case | Time | Memory | Against | Time | Memory | Ratio |\n" + "|---" * 7 + "|")
        with chdir(HERE):
            for name in options.cases or CASES:
                try:
                    CASES[name]()
                except MissingPeer as advice:
                    row(name, None, f"Its peer is missing: `{advice}`")
                except subprocess.SubprocessError as failure:  # A peer may run out of memory.
                    row(name, None, "Failed")
                    print(failure, file=sys.stderr)
