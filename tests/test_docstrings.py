"""Every public name says what it takes and gives, and its examples run."""

import doctest
import inspect

import pytest

import mildm_core as mildm
from mildm_core.cli import main

PUBLIC = {name: getattr(mildm, name) for name in mildm.__all__}
MAIN = "read", "evaluate", "train", "compare", "build", "Dataset", "Model", "aMILLDM", "Bags"


def examples_in(name):
    finder = doctest.DocTestFinder()
    found = finder.find(PUBLIC[name], name, globs={"mildm": mildm, **PUBLIC})
    return [docstring for docstring in found if docstring.examples]


@pytest.mark.parametrize("name", PUBLIC)
def test_it_is_documented(name):
    thing = PUBLIC[name]
    text = thing.__doc__
    assert text
    if inspect.isfunction(thing):
        assert "Parameters" in text and (
            "Returns" in text or thing.__annotations__["return"] is None
        )
    if inspect.isfunction(thing) or hasattr(thing, "get_params"):
        assert [word for word in inspect.signature(thing).parameters if word not in text] == []


@pytest.mark.parametrize("name", sorted({*MAIN, *filter(examples_in, PUBLIC)}))
def test_its_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["examples"]) == 0
    outcomes = [doctest.DocTestRunner().run(docstring) for docstring in examples_in(name)]
    assert outcomes and not any(outcome.failed for outcome in outcomes)
