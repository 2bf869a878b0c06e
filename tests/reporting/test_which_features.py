import pytest

import mildm_core as mildm
from mildm_core.reporting.contents import report_of
from tests.reporting.samples import made_up


def features_section(result, *datasets):
    sections = report_of(result, datasets).sections
    return next(section.blocks for section in sections if section.title == "Which features")


def evaluated(data):
    return mildm.evaluate(data, methods="MILR", folds=2, repeats=1)


def test_the_section_is_that_of_the_trained_method():
    data = made_up(["no", "yes"])
    result, expected = evaluated(data), mildm.train(data, "MILR").rank_features(data)
    sentence, *_, table = features_section(result, data)
    assert sentence.text == expected.sentence
    assert [row[0] for row in table.rows] == list(expected["feature"])
    assert "was not given" in features_section(result)[0].text
    assert "is not the data" in features_section(result, made_up(["no", "yes"], seed=1))[0].text


def test_a_file_is_read_again_only_while_it_is_the_same(tmp_path):
    path = tmp_path / "bags.arff"
    mildm.write(made_up(["no", "yes"]), path)
    result = evaluated(path)
    assert features_section(result)[-1].title == "Features"
    mildm.write(made_up(["no", "yes"], seed=1), path)
    assert "has changed" in features_section(result)[0].text
    path.unlink()
    assert "no longer be read" in features_section(result)[0].text


def test_ranking_can_be_cancelled(usual, tmp_path):
    def progress(_, message):
        if message == "Ranking the features":
            raise mildm.Cancelled

    with pytest.raises(mildm.Cancelled):
        mildm.write_report(usual, tmp_path / "report.tex", progress)


def test_further_reports_of_a_result_train_nothing(tmp_path):
    data, messages = made_up(["no", "yes"]), {}
    result = evaluated(data)
    for suffix in ".xlsx", ".html":
        seen = messages[suffix] = set()
        path = tmp_path / f"report{suffix}"
        mildm.write_report(result, path, lambda _, text, seen=seen: seen.add(text), datasets=data)
    assert ["Training MILR" in seen for seen in messages.values()] == [True, False]
