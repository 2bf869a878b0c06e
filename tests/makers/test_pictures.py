"""From pictures to explained predictions, with the real libraries and the real encoder."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib import import_module
from pathlib import Path

import mildm_resources
import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

import mildm_core as mildm
from mildm_core import DataError
from mildm_core.data.source import ReadOptions
from mildm_core.makers.pictures import grid, weights
from mildm_core.makers.pictures.drawing import leading
from mildm_core.makers.pictures.grid import PLACE, Grid
from mildm_core.makers.pictures.maker import PictureMaker
from mildm_core.progress import reporting_to
from mildm_core.support.errors import Cancelled
from mildm_core.support.parallel import using_workers
from scripts import make_example_pictures
from scripts.make_example_pictures import plate

needed = import_module if os.environ.get("CI") else pytest.importorskip
torch, transformers, hub = map(needed, ["torch", "transformers", "huggingface_hub"])

EXAMPLES = {example.path.name: example.path for example in mildm_resources.examples()}
ONE = EXAMPLES["new_pictures"] / "new2.jpg"


def bags_of(paths, **options):
    maker = PictureMaker(ReadOptions(instances="patches", **options))
    return maker.assemble(list(maker.make(paths)), [], None)


@pytest.fixture(scope="module")
def model():
    return mildm.train(EXAMPLES["pictures"], "auto")


@pytest.fixture(scope="module")
def real():
    return weights.find_weights(None, None).file.parent


def small_encoder(folder, real, family="vit"):
    """An untrained one, of one layer."""
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "patch_size": 16}
    config = transformers.AutoConfig.for_model(family, **sizes)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    shutil.copyfile(real / weights.PREPROCESSING, folder / weights.PREPROCESSING)
    return folder


def test_the_script_makes_the_shipped_pictures(tmp_path):
    make_example_pictures.main(tmp_path)
    made = sorted(tmp_path.rglob("*.jpg"))
    assert len(made) == 44
    for path in made:
        shipped = EXAMPLES["pictures"].parent / path.relative_to(tmp_path)
        with Image.open(path) as new, Image.open(shipped) as old:
            assert np.abs(np.asarray(new, int) - old).mean() < 1


def test_the_instances_are_the_library_s_own_patches(real):
    with Image.open(ONE) as picture:
        pixels = np.asarray(picture.convert("RGB")) / 255
    pixels = (pixels - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    with torch.no_grad():
        library = transformers.AutoModel.from_pretrained(real)
        states = [library.embeddings(torch.tensor(pixels.T).float().mT[None])]
        for layer in library.encoder.layer:
            states.append(layer(states[-1]))
        wanted = sum(library.layernorm(states[layer])[0, 1:] for layer in (6, 9, 12)) / 3
    made = bags_of([ONE])
    np.testing.assert_allclose(made.bags[0], wanted, atol=0.02)
    assert [column.values()[17 + 16] for column in made.instance_columns] == [14, 28, 14, 14]


def test_a_bag_depends_on_no_other_picture_nor_on_the_workers():
    together = bags_of([ONE.with_name("new1.jpg"), ONE]).bags[1]
    with using_workers(1):
        np.testing.assert_allclose(bags_of([ONE]).bags[0], together, atol=0.02)


def test_a_patch_keeps_its_place_across_windows(tmp_path, monkeypatch):
    monkeypatch.setattr(grid, "WINDOW", 12)
    pictures = [np.array(plate(1, False, (336, 196))[0]) for _ in range(2)]
    pictures[1][142:152, 254:264] = 0
    for number, picture in enumerate(pictures):
        Image.fromarray(picture).save(tmp_path / f"{number}.png")
    made = bags_of(sorted(tmp_path.iterdir()))
    changed = np.linalg.norm(made.bags[0] - made.bags[1], axis=1).argmax()
    assert [column.values()[changed] for column in made.instance_columns] == [252, 140, 14, 14]


def test_new_pictures_are_told_apart_and_the_key_patch_is_on_the_flaw(model):
    predictions = model.predict(EXAMPLES["new_pictures"])
    assert list(predictions["predicted"]) == ["sound", "flawed"] * 2
    assert not any(predictions["doubt"])
    explanation = model.explain(EXAMPLES["new_pictures"])
    for position in 1, 3:
        own = explanation.of_bag(position)
        x, y, width, height = (int(own[name][np.argmax(own["importance"])]) for name in PLACE)
        assert plate(41 + position, True)[1][y : y + height, x : x + width].any(), position


def test_a_new_process_answers_alike_and_draws_without_torch_or_the_hub(model, tmp_path):
    model.save(tmp_path / "a.mildm")
    scores = model.predict(EXAMPLES["new_pictures"])["score"]
    code = """
import sys, mildm_core as mildm
from mildm_core.reporting.figures import item_figure
model = mildm.load_model(sys.argv[1])
print(model.predict(sys.argv[2])["score"].tolist())
assert item_figure(model.explain(sys.argv[2]), 1).axes[0].images
assert "torch" not in sys.modules
"""
    command = [sys.executable, "-c", code, tmp_path / "a.mildm", EXAMPLES["new_pictures"]]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"HF_HUB_OFFLINE": "1"})
    assert not done.stderr
    np.testing.assert_allclose(json.loads(done.stdout), scores)


def test_a_damaged_picture_is_named_and_the_rest_go_on(tmp_path):
    shutil.copytree(EXAMPLES["new_pictures"], tmp_path / "a")
    (tmp_path / "a/cut.jpg").write_bytes(ONE.read_bytes()[:2000])
    data = mildm.read(tmp_path / "a")
    assert len(data.ids) == 4
    assert any("cut.jpg: Its file is damaged" in note for note in data.notes)


def test_a_model_records_its_weights_and_refuses_others(model, real, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(real, "moved")
    digest = hashlib.sha256((real / weights.WEIGHTS).read_bytes()).hexdigest()
    settled = PictureMaker(ReadOptions(encoder="moved")).settled()
    assert settled == {"encoder": str(tmp_path.resolve() / "moved"), "encoder_hash": digest}
    assert model.predict(model.read(ONE, encoder="moved"))["predicted"][0] == "flawed"
    with pytest.raises(DataError, match=f"other weights.*{digest}"):
        model.read(ONE, encoder=small_encoder(tmp_path / "other", real))


@pytest.mark.parametrize("family", weights.FAMILIES)
def test_each_family_of_encoders(tmp_path, real, family, capfd):
    folder = small_encoder(tmp_path / "encoder", real, family)
    plate(1, False, (400, 208))[0].save(tmp_path / "a.png")
    capfd.readouterr()
    assert bags_of([tmp_path / "a.png"], encoder=folder).bags[0].shape == (25 * 13, 16)
    assert capfd.readouterr() == ("", "")


def configure(folder, **settings):
    file = folder / weights.CONFIG
    file.write_text(json.dumps(json.loads(file.read_text()) | settings))


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda f: (f / weights.WEIGHTS).rename(f / "pytorch_model.bin"), "never loaded"),
        (lambda f: (f / weights.WEIGHTS).write_bytes(b"half"), "damaged"),
        (lambda f: (f / weights.CONFIG).write_text("[1"), "no readable config.json"),
        (partial(configure, model_type="bert"), "not an encoder of patches"),
        (partial(configure, num_hidden_layers=2), "do not belong together"),
        (shutil.rmtree, "neither a folder"),
    ],
)
def test_unusable_encoders(tmp_path, real, spoil, words):
    spoil(small_encoder(tmp_path / "encoder", real))
    with pytest.raises(DataError, match=words):
        bags_of([ONE], encoder=tmp_path / "encoder")


def test_code_that_an_encoder_names_is_not_run(tmp_path, real):
    folder = small_encoder(tmp_path / "encoder", real)
    (folder / "own.py").write_text("raise SystemExit('It ran.')")
    configure(folder, auto_map={"AutoModel": "own.Model", "AutoConfig": "own.Config"})
    assert bags_of([ONE], encoder=folder).bags.n_features == 16


@pytest.fixture
def fetched(tmp_path, real, monkeypatch):
    """The files that a hub of our own, with the model our/encoder, has been asked to send."""
    folder, asked = small_encoder(tmp_path / "served", real), []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            content = (folder / Path(self.path).name).read_bytes()
            self.send_response(200)
            self.send_header("Content-Length", len(content))
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("X-Repo-Commit", "a" * 40)
            self.end_headers()
            return content

        def do_GET(self):
            asked.append(Path(self.path).name)
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        address = f"http://127.0.0.1:{server.server_port}"
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(hub.constants, "ENDPOINT", address)
        monkeypatch.setattr(hub.constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(hub.constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        yield asked
        server.shutdown()


def test_the_size_is_told_before_the_one_download(fetched, caplog, monkeypatch):
    told = []
    with reporting_to(lambda _, message: told.append((message, weights.WEIGHTS in fetched))):
        first = weights.find_weights("our/encoder", None)
    assert ("Downloading the encoder our/encoder (0 MB), this once", False) in told
    assert "our/encoder (0 MB)" in caplog.text
    monkeypatch.setattr(hub.constants, "HF_HUB_OFFLINE", True)
    assert weights.find_weights("our/encoder", None) == first
    assert fetched.count(weights.WEIGHTS) == 1
    with pytest.raises(DataError, match="Connect to the internet once"):
        weights.find_weights("our/other", None)


def test_a_cancelled_download_can_be_taken_up(fetched):
    def cancel(*_):
        if weights.WEIGHTS in fetched:
            raise Cancelled

    with pytest.raises(Cancelled), reporting_to(cancel):
        weights.find_weights("our/encoder", None)
    assert bags_of([ONE], encoder="our/encoder").bags.n_features == 16


def test_cancel_is_heard_within_a_picture():
    heard = []

    def cancel(*_):
        heard.append(1)
        if len(heard) == 10:
            raise Cancelled

    with pytest.raises(Cancelled), reporting_to(cancel):
        next(PictureMaker(ReadOptions()).make([ONE]))


@pytest.mark.parametrize("size", [(1, 1), (6, 4), (3000, 40), (40, 3000), (640, 480)])
def test_drawing_marks_the_hottest_patch(tmp_path, size):
    Image.new("L", size, 200).save(path := tmp_path / "a.png")
    places = Grid.over(*size, patch=14).places()
    columns, heat = dict(zip(PLACE, places.T, strict=True)), np.zeros(len(places))
    heat[-1] = 1
    draw = partial(PictureMaker(ReadOptions()).draw, item=path, columns=columns, heat=heat)
    draw(figure := Figure(layout="constrained"))
    figure.savefig(tmp_path / "figure.png")
    assert [box.get_bbox().bounds for box in figure.axes[0].patches] == [tuple(places[-1])]
    assert sum(bool(axes.images) for axes in figure.axes) == 2
    Image.new("L", (9, 9)).save(path)
    with pytest.raises(DataError, match="changed"):
        draw(Figure())
    path.unlink()
    with pytest.raises(DataError, match="moved or deleted"):
        draw(Figure())


def test_the_gallery_shows_each_telling_place_once():
    heat = np.full(256, 0.1)
    heat[[17, 18, 200]] = 0.9, 1, -0.6
    assert leading(Grid.over(224, 224, 14).places(), heat) == [18, 200]
