# A folder that needs no Python: `pyinstaller scripts/mildm.spec` makes dist/MILDM.
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

ROOT = Path(SPECPATH).parent
sys.path.insert(0, str(ROOT))
OURS = "mildm_core", "mildm_gui"

# Our modules and matplotlib's writers load by name, which PyInstaller cannot follow.
modules = [module for package in OURS for module in collect_submodules(package)]
modules += [f"matplotlib.backends.backend_{kind}" for kind in ("agg", "pdf", "svg")]
files = [
    (str(path), str(path.parent.relative_to(ROOT)))
    for package in OURS
    for path in (ROOT / package).rglob("*.*")
    if path.suffix not in (".py", ".pyc")
]
files.append((str(ROOT / "resources"), "mildm_resources"))
analysis = Analysis(
    [str(ROOT / "scripts/launch.py")],
    pathex=[str(ROOT)],
    hiddenimports=[*modules, *collect_submodules("anyascii")],
    datas=[*files, *collect_data_files("anyascii"), (str(ROOT / "LICENSE"), ".")],
    excludes=["dask", "distributed", "hypothesis", "mypy", "pandas", "pytest", "tkinter"]
    + ["huggingface_hub", "rdkit", "torch", "transformers"],  # the extras
)
code = PYZ(analysis.pure)
programs = [
    EXE(code, analysis.scripts, name=name, console=name == "mildm", exclude_binaries=True)
    for name in ("mildm", "mildm-gui")
]
COLLECT(*programs, analysis.binaries, analysis.datas, name="MILDM")
