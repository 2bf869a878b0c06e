"""A molecule as matplotlib's lines and shapes, so that it stays sharp in every format."""

import re
from collections.abc import Sequence
from xml.etree import ElementTree

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PatchCollection
from matplotlib.colors import to_rgb, to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Circle, PathPatch
from matplotlib.path import Path
from rdkit import Chem
from rdkit.Chem import rdDepictor
from rdkit.Chem.Draw import rdMolDraw2D

from mildm_core.makers.base import AGAINST, FOR, TELLING_HEAT
from mildm_core.makers.molecules.parsing import Parent
from mildm_core.makers.molecules.shapes import on_own_axes
from mildm_core.numerics import Floats

MOST_CONFORMERS = 3

_BOND = 30
"""A bond's length in the drawing's own units."""

_SMALLEST_VIEW = np.array([9, 5]) * _BOND
_MOST_NUMBERED = 12
_STEPS = {"M": Path.MOVETO, "L": Path.LINETO, "Q": Path.CURVE3, "C": Path.CURVE4}


def _ink(figure: Figure) -> str:
    return "#1a1a1a" if np.mean(to_rgb(figure.get_facecolor())) > 0.5 else "#f2f2f2"


def _colour(heat: float) -> str:
    return FOR if heat > 0 else AGAINST


def draw_atoms(figure: Figure, parent: Parent, heat: Floats) -> None:
    """Each atom lies on a disc as strong as its heat. The most telling ones show their numbers."""
    hottest = np.argsort(-np.abs(heat), kind="stable")[:_MOST_NUMBERED].tolist()
    notes = {atom: str(parent.numbers[atom]) for atom in hottest if abs(heat[atom]) >= TELLING_HEAT}
    axes = figure.add_subplot()
    centres = _draw_structure(axes, parent.molecule, notes, _ink(figure))
    discs = PatchCollection(
        [Circle(centre, 0.42 * _BOND) for centre in centres],
        facecolors=[to_rgba(_colour(own), 0.7 * abs(own)) for own in heat],
        edgecolors=[_colour(own) if abs(own) >= TELLING_HEAT else "none" for own in heat],
        zorder=0,
    )
    axes.add_collection(discs, autolim=False)


def draw_conformers(
    figure: Figure, parent: Parent, shown: Sequence[tuple[int, Chem.Mol, float]]
) -> None:
    """The formula, above conformers that each have a number and a heat, seen from the flat side."""
    ink, grid = _ink(figure), figure.add_gridspec(2, len(shown))
    _draw_structure(figure.add_subplot(grid[0, :]), parent.molecule, {}, ink)
    views = [on_own_axes(molecule)[:, :2] for _, molecule, _ in shown]
    width, height = np.abs(np.vstack(views)).max(axis=0) + 1
    for place, ((number, molecule, heat), view) in enumerate(zip(shown, views, strict=True)):
        axes = figure.add_subplot(grid[1, place], xlim=(-width, width), ylim=(-height, height))
        sticks = [view[[own.GetBeginAtomIdx(), own.GetEndAtomIdx()]] for own in molecule.GetBonds()]
        colour = _colour(heat) if abs(heat) >= TELLING_HEAT else "#8c8c8c"
        axes.add_collection(
            LineCollection(sticks, colors=colour, linewidths=2, capstyle="round"), autolim=False
        )
        behind = {"boxstyle": "circle,pad=0.05", "color": figure.get_facecolor()}
        for atom, (x, y) in zip(molecule.GetAtoms(), view, strict=True):
            if (symbol := atom.GetSymbol()) != "C":
                axes.text(x, y, symbol, color=ink, size=7, ha="center", va="center", bbox=behind)
        axes.set_title(f"Conformer {number}", color=ink, size=9)
        axes.set_aspect("equal")
        axes.set_axis_off()


def _draw_structure(axes: Axes, original: Chem.Mol, notes: dict[int, str], ink: str) -> Floats:
    """Trace RDKit's drawing, and return where its atoms are."""
    molecule = Chem.Mol(original)
    rdDepictor.Compute2DCoords(molecule)
    for atom, text in notes.items():
        molecule.GetAtomWithIdx(atom).SetProp("atomNote", text)
    drawer = rdMolDraw2D.MolDraw2DSVG(-1, -1)
    options = drawer.drawOptions()
    options.scalingFactor, options.clearBackground = _BOND / 1.5, False
    options.annotationFontScale = 0.85
    options.useBWAtomPalette()  # colour is kept for what is telling
    drawer.DrawMolecule(molecule)
    drawer.FinishDrawing()
    lines: list[Path] = []
    solids: list[Path] = []
    for element in ElementTree.fromstring(drawer.GetDrawingText()).iterfind(".//{*}path"):
        path = _path(element.attrib["d"])
        (lines if "fill:none" in element.get("style", "") else solids).append(path)
    centres = np.array([tuple(drawer.GetDrawCoords(i)) for i in range(molecule.GetNumAtoms())])
    size = np.maximum(np.ptp(centres, axis=0) + 2.4 * _BOND, _SMALLEST_VIEW)
    thickness = float(np.clip(1.4 * (1.5 * _SMALLEST_VIEW / size).min(), 0.3, 1.4))
    for paths, fill, width in (lines, False, thickness), (solids, True, 0):
        whole = Path.make_compound_path(*paths)
        axes.add_artist(PathPatch(whole, color=ink, fill=fill, lw=width, capstyle="round"))
    x, y = (centres.min(axis=0) + centres.max(axis=0)) / 2
    axes.set(xlim=(x - size[0] / 2, x + size[0] / 2), ylim=(y + size[1] / 2, y - size[1] / 2))
    axes.set_aspect("equal")
    axes.set_axis_off()
    return centres


def _path(outline: str) -> Path:
    """From an SVG outline, of which RDKit writes only the absolute steps."""
    points: list[Sequence[float]] = []
    codes = []
    for step, numbers in re.findall(r"([MLQCZ])([^MLQCZ]*)", outline):
        own = np.array(numbers.replace(",", " ").split() or [0, 0], dtype=float).reshape(-1, 2)
        points += own.tolist()
        codes += [_STEPS.get(step, Path.CLOSEPOLY)] * len(own)
    return Path(points, codes)
