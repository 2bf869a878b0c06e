import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of public data and reference results, which is not part of the project."""
    folder = Path(os.environ.get("MILDM_SHARED", Path(__file__).parents[2] / "shared"))
    if not (folder / "data").is_dir():
        reason = "the reference data is absent: put it in ../shared or set MILDM_SHARED"
        if os.environ.get("CI"):  # where nobody would see the skip
            pytest.fail(reason)
        pytest.skip(reason)
    return folder


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """Made bags go to a new cache, never to the user's."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MILDM_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield
