"""The bag makers: ours, and those of plug-ins."""

from functools import cache
from importlib.metadata import entry_points
from importlib.util import find_spec
from pkgutil import resolve_name

from mildm_core.data.source import ReadOptions
from mildm_core.makers.base import BagMaker, MakerEntry
from mildm_core.makers.smiles import looks_like_smiles
from mildm_core.progress import note
from mildm_core.support.errors import NotInstalled, SettingsError

PLUGIN_GROUP = "mildm.makers"
ROWS = "rows"
"""The value of `instances` that chooses no maker."""

_PARENTS = "With RDKit, each molecule was stripped of salts and solvents, and neutralised. "

MOLECULES = MakerEntry(
    name="molecules",
    bag_word="molecule",
    instances={"atoms": "atom", "conformers": "conformer"},
    target="mildm_core.makers.molecules.maker:MoleculeMaker",
    needs=("rdkit",),
    text_suffixes=(".mol", ".sdf", ".sd", ".smi"),
    is_item=looks_like_smiles,
    has_scaffolds=True,
    parts={"atoms": "substructures"},
    methods={
        "atoms": _PARENTS
        + "Each heavy atom was described by indicators of its Morgan environments of radius 0 to "
        "3, with chirality and without folding.",
        "conformers": _PARENTS
        + "Its 3-D records were used if it had any, and otherwise five conformers were embedded "
        "with ETKDG version 3, from fixed seeds. Each was described by its spread along its "
        "principal axes, and by counts of pharmacophore pairs at distances of 1.5 to 15 Å.",
    },
)
PICTURES = MakerEntry(
    name="pictures",
    bag_word="picture",
    instances={"patches": "patch"},
    target="mildm_core.makers.pictures.maker:PictureMaker",
    needs=("PIL", "torch", "transformers"),
    suffixes=(".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp", ".webp"),
    has_encoder=True,
    methods={
        "patches": "Each picture was turned upright, and scaled to between about 256 and 4,096 "
        "patches of a pretrained vision transformer, which was not trained further. A patch was "
        "described by the mean of the encoder's normalised outputs at half, three quarters and "
        "all of its depth."
    },
)


@cache
def makers() -> tuple[MakerEntry, ...]:
    entries = [MOLECULES, PICTURES]
    for point in sorted(entry_points(group=PLUGIN_GROUP), key=lambda point: point.name):
        try:
            entry = point.load()
            if not isinstance(entry, MakerEntry):
                raise TypeError("its entry point is not a mildm_core.makers.MakerEntry.")
            entries.append(entry)
        except (Exception, SystemExit) as error:
            note(f"The plug-in {point.name} was skipped: {error or type(error).__name__}")
    return tuple(entries)


def entry_for(instances: str) -> MakerEntry:
    for entry in makers():
        if instances in entry.instances:
            return entry
    known = ", ".join(kind for entry in makers() for kind in entry.instances)
    raise SettingsError(f"The instances can be {known} or {ROWS}, but not {instances}.")


def entry_of(reading: ReadOptions) -> MakerEntry | None:
    """The maker of data that was read in this way, if it had one and that is installed."""
    return next((entry for entry in makers() if reading.instances in entry.instances), None)


def is_plainly_an_item(cell: str) -> bool:
    """Short codes, such as the genotype CC or the unit N, may be items by chance."""
    return len(cell) > 4 and any(entry.is_item(cell) for entry in makers() if entry.is_item)


def item_suffixes() -> tuple[str, ...]:
    return tuple(suffix for entry in makers() for suffix in entry.suffixes)


def check_installed(instances: str) -> None:
    entry = entry_for(instances)
    if not all(map(find_spec, entry.needs)):
        raise NotInstalled(
            f"It holds {entry.name}, and the part of MILDM that reads them is not installed. In "
            f'the folder that MILDM was installed from, run: pip install ".[{entry.name}]"'
        )


def maker_for(options: ReadOptions) -> BagMaker:
    """The maker that `options.instances` names."""
    instances = str(options.instances)
    check_installed(instances)
    maker: BagMaker = resolve_name(entry_for(instances).target)(options)
    return maker
