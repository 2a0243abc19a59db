"""What a user gets from a wheel, and from the lock file."""

import subprocess
import sys
import tomllib
import zipfile

from packaging.requirements import Requirement

from benchmarks.serving import ROOT


def test_the_lock_file_satisfies_the_declared_dependencies():
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    for text in tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]:
        declared = Requirement(text)
        versions = [next(iter(pin.specifier)).version for pin in pins if pin.name == declared.name]
        assert versions and all(version in declared.specifier for version in versions), text
    assert not {"lightgbm", "xgboost", "catboost"} & {pin.name for pin in pins}


def test_importing_the_library_loads_no_streamlit():
    script = "import sys; from gbt import *; print('streamlit' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


def test_the_help_loads_no_heavy_library():
    script = (
        "import sys, gbt; from gbt.launcher import main; main();"
        "assert 'compare' in dir(gbt) and not hasattr(gbt, 'compar');"
        "assert not {'numpy', 'streamlit'} & set(sys.modules)"
    )
    assert b"gbt predict" in subprocess.check_output([sys.executable, "-c", script, "--help"])


def test_the_wheel_holds_every_file_of_the_dashboard(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    packed = set(zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist())
    package = [path for path in (ROOT / "gbt").rglob("*.*") if "__pycache__" not in path.parts]
    app = [ROOT / "app.py", ROOT / ".streamlit/config.toml", *(ROOT / "pages").glob("*.py")]
    assert {path.relative_to(ROOT).as_posix() for path in package} <= packed
    assert {f"gbt/_app/{path.relative_to(ROOT).as_posix()}" for path in app} <= packed
