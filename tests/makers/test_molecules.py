import os
import subprocess
import sys
from collections import Counter

import mildm_resources
import numpy as np
import pytest

if not os.environ.get("CI"):  # where nobody would see the skip
    pytest.importorskip("rdkit")

from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.image import imread
from rdkit import Chem
from rdkit.Chem import rdDepictor, rdDistGeom, rdFingerprintGenerator
from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles

from mildm_core import evaluate, read, train, write_report
from mildm_core.data.source import ReadOptions
from mildm_core.io import write, write_table
from mildm_core.makers.base import AGAINST, FOR
from mildm_core.makers.molecules import conformers, shapes
from mildm_core.makers.molecules.maker import MoleculeMaker
from mildm_core.progress import collecting_notes, reporting_to
from mildm_core.support.errors import Cancelled, DataError
from mildm_core.support.parallel import using_workers
from scripts.make_examples import make_smiles

EXAMPLES = mildm_resources.examples()[0].path.parent
KNOWN, NEW = EXAMPLES / "smiles.csv", EXAMPLES / "new_smiles.csv"
ASPIRIN, ALANINE = "CC(=O)Oc1ccccc1C(=O)O", "C[C@H](N)C(=O)O"


def maker(instances="atoms", **options):
    return MoleculeMaker(ReadOptions(instances=instances, **options))


def made(items, instances="atoms", features=None, **options):
    own = maker(instances, **options)
    with collecting_notes():
        return own.assemble(list(own.make(items)), items, features)


def totals(found, bag):
    sums = found.bags[bag].sum(axis=0)
    return {found.features[place].name: sums[place] for place in np.flatnonzero(sums)}


def solid_block(smiles, seed):
    molecule = Chem.AddHs(Chem.MolFromSmiles(smiles))
    rdDistGeom.EmbedMolecule(molecule, randomSeed=seed)
    return Chem.MolToMolBlock(molecule)


def flat_block(smiles):
    molecule = Chem.MolFromSmiles(smiles)
    rdDepictor.Compute2DCoords(molecule)
    return Chem.MolToMolBlock(molecule)


def test_each_atom_has_the_surroundings_that_rdkit_centres_on_it():
    smiles = [ASPIRIN, ALANINE, "C", "CC", *make_smiles(20)]
    found = made(smiles)
    generator = rdFingerprintGenerator.GetMorganGenerator(radius=3, includeChirality=True)
    for bag, molecule in zip(found.bags, map(Chem.MolFromSmiles, smiles), strict=True):
        output = rdFingerprintGenerator.AdditionalOutput()
        output.AllocateBitInfoMap()
        generator.GetSparseCountFingerprint(molecule, additionalOutput=output)
        wanted = [(atom, code) for code, own in output.GetBitInfoMap().items() for atom, _ in own]
        pairs = zip(*bag.nonzero(), strict=True)
        ours = [(atom, int(found.features[column].name[-8:], 16)) for atom, column in pairs]
        assert Counter(ours) == Counter(wanted)


def test_features_are_named_from_their_central_atom():
    names = {name.rpartition(" ")[0] for name in totals(made(["CC#N"]), 0)}
    assert names == {"[CH3]", "[C]", "[N]", "CC", "C(C)#N", "N#C"}


def test_unknown_surroundings_keep_an_atom_as_far_away_as_it_is():
    new = "FC(F)(F)c1ccccc1C(=O)O"
    together, known = made([ASPIRIN, new]), made([ASPIRIN])
    later = made([new], features=known.features)
    assert later.features == known.features

    def distances(first, second):
        return ((first.toarray()[:, None] - second.toarray()) ** 2).sum(axis=2)

    assert (distances(known.bags[0], later.bags[0]) == distances(*together.bags)).all()


@pytest.mark.parametrize(
    ("plain", "other"),
    [
        (ASPIRIN, "OC(=O)C1=CC=CC=C1OC(C)=O"),
        (ASPIRIN, "[Na+].CC(=O)Oc1ccccc1C(=O)[O-].O"),
        (ASPIRIN, "[CH3:7]C(=O)Oc1ccccc1C(=O)O[H]"),
        (ASPIRIN, flat_block(ASPIRIN)),
        (ALANINE, "C[C@H]([NH3+])C(=O)[O-]"),
        (ALANINE, solid_block(ALANINE, 1)),
        ("NCCCS", "Cc1ccc(cc1)S(=O)(=O)[O-].[NH3+]CCCS"),
        ("C[N+](C)(C)CCO", "C[N+](C)(C)CCO.[Cl-]"),
    ],
)
def test_a_molecule_is_the_same_however_it_is_written(plain, other):
    found = made([plain, other])
    assert found.identities[0] == found.identities[1]
    assert totals(found, 0) == totals(found, 1)


def test_mirror_images_differ():
    found = made([ALANINE, ALANINE.replace("@", "@@")])
    assert found.identities[0] != found.identities[1]
    assert totals(found, 0) != totals(found, 1)


def test_a_salt_is_named_and_its_atoms_keep_their_numbers():
    own = maker()
    with collecting_notes() as notes:
        found = own.assemble(list(own.make(["Cl.NCCS", "CO"])), ["salt", "plain"], None)
    assert notes == ["Salts, solvents or other pieces were stripped from 1 molecule: salt."]
    assert {column.name: column.values() for column in found.instance_columns} == {
        "atom": [2, 3, 4, 5, 1, 2],
        "element": list("NCCSCO"),
    }


@pytest.mark.parametrize(
    ("item", "cause"),
    [
        ("", "empty"),
        ("CC(C", "brackets"),
        ("C1CC", "not a valid SMILES"),
        ("CC O", "not a valid SMILES"),
        ("CCé", "not a valid SMILES"),
        ("CC(C)(C)(C)C", "too many bonds"),
        ("c1ccnc1", "aromatic"),
        ("C" * 1001, "1,001 atoms"),
        ("title\n\n\nnonsense\nM  END\n", "damaged"),
    ],
    ids=lambda text: text[:20],
)
@pytest.mark.parametrize("instances", ["atoms", "conformers"])
def test_a_bad_item_gets_a_cause_and_the_rest_go_on(item, cause, instances, capfd):
    bad, good = maker(instances).make([item, "CC[O-].[Na+]"])
    assert isinstance(bad, DataError)
    assert cause in str(bad)
    assert isinstance(good, bytes)
    assert capfd.readouterr().err == ""


def test_scaffolds_are_rdkits_and_a_chain_is_its_own():
    smiles = [ASPIRIN, "Cn1cccc1", "O=C1CC[C@H](Cc2ccccc2)N1C", *make_smiles(20)]
    assert made(smiles, scaffolds=True).scaffolds == list(map(MurckoScaffoldSmiles, smiles))
    chains = made([ALANINE, ALANINE.replace("@", "@@"), "CCCCO"], scaffolds=True).scaffolds
    assert chains[0] == chains[1] != chains[2]


def test_conformers_depend_on_the_molecule_alone():
    with using_workers(1):
        first = made(["OCCCCN", ALANINE], "conformers").bags
    with using_workers(2):
        second = made(["CCO", "Cl.NCCCCO", flat_block(ALANINE)], "conformers").bags
    assert (first.instances == second[1:].instances).all()
    assert len(first[0]) == conformers.COUNT
    assert len(np.unique(first[0], axis=0)) > 1


def test_shapes_in_a_file_are_used_as_they_are():
    blocks = [solid_block("ClCCCCBr", seed) for seed in (1, 2)]
    found = made(["$$$$\n".join(blocks)], "conformers")
    pairs = [f.name.startswith("halogen to halogen") for f in found.features]
    assert found.instance_columns[0].values() == [1, 2]
    for row, block in zip(found.bags[0], blocks, strict=True):
        ends = Chem.MolFromMolBlock(block).GetConformer().GetPositions()[[0, 5]]
        distance = row[pairs] ** 2 @ np.arange(1.5, 16, 1.5)
        assert distance == pytest.approx(np.linalg.norm(ends[0] - ends[1]), abs=0.02)


def test_a_shape_ignores_turning_and_numbering():
    molecule = Chem.MolFromMolBlock(solid_block(ASPIRIN, 1))
    other = Chem.RenumberAtoms(molecule, list(range(13))[::-1])
    other.GetConformer().SetPositions(other.GetConformer().GetPositions()[:, [1, 2, 0]].copy() + 5)
    assert shapes.described(other) == pytest.approx(shapes.described(molecule), abs=0.002)


def test_embedding_has_a_limit_and_can_be_cancelled():
    (error,) = maker("conformers").make(["C" * 101])
    assert "at most 100" in str(error)

    def cancel(done, message):
        raise Cancelled

    with reporting_to(cancel), pytest.raises(Cancelled):
        next(maker("conformers").make([ASPIRIN]))


@pytest.mark.parametrize("group", ["S(=O)(=O)N", "C#N", "C(F)(F)F"])
def test_the_key_atom_lies_at_a_planted_group(group, tmp_path):
    write_table(tmp_path / "a.csv", ["smiles", "active"], make_smiles(120, 0, group).items())
    new = [smiles for smiles, has_it in make_smiles(80, 1, group).items() if has_it]
    write_table(tmp_path / "b.csv", ["smiles"], zip(new))
    found = train(tmp_path / "a.csv", "auto").explain(tmp_path / "b.csv")
    hits = []
    for smiles, number in zip(new, found["atom"][found["key"] == "yes"], strict=True):
        molecule = Chem.MolFromSmiles(smiles)
        matches = molecule.GetSubstructMatches(Chem.MolFromSmarts(group))
        hits.append(Chem.GetDistanceMatrix(molecule)[number - 1, np.ravel(matches)].min() <= 1)
    assert np.mean(hits) >= 0.9


@pytest.fixture(scope="module")
def model():
    return train(KNOWN, "auto")


def test_new_molecules_are_answered_however_they_were_read(model):
    found = model.predict(NEW)
    wanted = ["active" if has_it else "inactive" for has_it in make_smiles(12, 1).values()]
    assert found["predicted"].tolist() == wanted
    assert set(found["doubt"]) == {""}
    assert (model.predict(read(NEW))["score"] == found["score"]).all()


def test_a_test_set_may_be_read_by_itself(tmp_path):
    rows = [(s, "active" if has_it else "inactive") for s, has_it in make_smiles(30, 2).items()]
    write_table(tmp_path / "test.csv", ["smiles", "activity"], rows)
    result = evaluate(KNOWN, test=read(tmp_path / "test.csv"), methods="auto")
    assert result.row().metric("auc").mean == 1


def test_a_saved_model_answers_alike_in_a_new_process(model, tmp_path):
    model.save(tmp_path / "m.mildm")
    code = "import sys, mildm_core as m; model = m.load_model(sys.argv[1]); "
    code += "print(*model.predict(sys.argv[2])['score'])"
    command = [sys.executable, "-c", code, tmp_path / "m.mildm", NEW]
    printed = subprocess.check_output(command, env=os.environ | {"MILDM_CACHE": str(tmp_path)})
    assert list(map(float, printed.split())) == model.predict(NEW)["score"].tolist()


def test_atoms_survive_a_sparse_arff_file(tmp_path):
    data = read(KNOWN)
    write(data, tmp_path / "a.arff")
    again = read(tmp_path / "a.arff")
    assert again.features == data.features
    assert (again.bags.instances != data.bags.instances).nnz == 0
    assert (tmp_path / "a.arff").stat().st_size < 300_000


@pytest.mark.parametrize(("background", "is_light_ink"), [("white", False), ("#202020", True)])
def test_telling_atoms_are_coloured(background, is_light_ink):
    figure = Figure(facecolor=background)
    maker().draw(figure, "Cl.NCCO", {}, np.array([1, 0, 0.2, -0.6]))
    (axes,) = figure.axes
    edges = axes.collections[0].get_edgecolors()
    assert [to_hex(edge) if edge[3] else None for edge in edges] == [FOR, None, None, AGAINST]
    assert all((own.get_edgecolor()[0] > 0.5) == is_light_ink for own in axes.patches)


def test_the_most_telling_conformers_are_drawn():
    figure, heat = Figure(), np.array([0, 0.3, 0, 1, -0.1])
    maker("conformers").draw(figure, "OCCCN", {"conformer": [1, 2, 3, 4, 5]}, heat)
    assert [axes.get_title() for axes in figure.axes[1:]] == [f"Conformer {n}" for n in (4, 2, 5)]


@pytest.mark.parametrize("smiles", ["C", "[Na+]", "CC", "*CC", "C/C=C/[C@H](N)[2H]", "N->[Pt]<-N"])
@pytest.mark.parametrize("instances", ["atoms", "conformers"])
def test_odd_molecules_can_be_drawn(smiles, instances, tmp_path):
    found, figure = made([smiles], instances, scaffolds=True), Figure()
    columns = {column.name: column.values() for column in found.instance_columns}
    maker(instances).draw(figure, smiles, columns, np.ones(found.bags.n_instances))
    figure.savefig(tmp_path / "a.svg")
    assert "<image" not in (tmp_path / "a.svg").read_text()
    assert any(len(own.get_path()) for own in figure.axes[0].patches)


def test_reports_and_drawings_show_the_molecules(tmp_path):
    data = read(EXAMPLES / "smiles.csv")
    result = evaluate(data, methods="auto", folds=3, repeats=1)
    write_report(result, tmp_path / "run.html", datasets=data)
    page = (tmp_path / "run.html").read_text("utf-8")
    assert "more often have substructures such as" in page and "O=S" in page
    assert "Morgan environments" in page and "A molecule that scores high" in page

    train(data, "auto").save(tmp_path / "a.mildm")
    (tmp_path / "new.smi").write_text("CCS(N)(=O)=O a/b\nC1CC broken\nCCCO c\n")
    command = ["explain", "a.mildm", "new.smi", "-o", "atoms.csv", "--drawings", "drawn"]
    subprocess.run([sys.executable, "-m", "mildm_core.cli", *command], cwd=tmp_path, check=True)
    drawn = {path.name: path for path in (tmp_path / "drawn").iterdir()}
    assert set(drawn) == {"a_b explained.png", "c explained.png"}

    def orange(name):
        pixels = imread(drawn[name])[100:-200]  # without the legend
        return ((pixels[..., 0] - pixels[..., 2]) > 0.3).sum()

    assert orange("a_b explained.png") > 1000 > orange("c explained.png")


def test_other_methods_keep_their_own_models_on_atoms():
    data = read(EXAMPLES / "smiles.csv").subset(slice(40))
    assert set(train(data, "auto").estimator.groups_) == {"marks"}
    assert set(train(data, "MInD").estimator.groups_) == {"spread"}


def test_embedding_on_several_threads_prints_nothing(capfd):
    items = ["CS(=O)C", "CC(=O)[O-].[Na+]", "C1CC"] * 20
    with using_workers(2):
        made = list(MoleculeMaker(ReadOptions(instances="conformers")).make(items))
    assert len(made) == 60 and capfd.readouterr().err == ""
