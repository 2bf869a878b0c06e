import mildm_core as mildm
from tests.cli.test_commands import run, table

__all__ = ["run"]


def test_features_and_printed_predictions(run):
    run("train molecules.arff --method MILR --sensitivity 0.9 -o m.mildm")
    model = mildm.load_model("m.mildm")
    assert model.sensitivity == 0.9
    ranking = model.rank_features("molecules.arff")
    assert run("features m.mildm molecules.arff -o f.csv").out.strip() == ranking.sentence
    assert [row["feature"] for row in table("f.csv")] == ranking["feature"].tolist()
    assert "importance" in run("features m.mildm molecules.arff").out
    lines = run("predict m.mildm new_molecules.csv").out.strip().splitlines()
    assert lines[1].split()[:4] == ["bag", "predicted", "score", "probability"]
    assert len(lines) == 2 + len(model.predict("new_molecules.csv"))
