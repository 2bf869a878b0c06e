"""Finding an encoder's files: in a folder, among earlier downloads, or on the Hugging Face hub."""

import hashlib
import json
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from io import StringIO
from pathlib import Path
from typing import Any, NamedTuple

from tqdm import tqdm

from mildm_core.progress import checkpoint, start_again, step
from mildm_core.support.errors import EncoderError

DEFAULT_ENCODER = "facebook/dinov2-small"
CONFIG, PREPROCESSING, WEIGHTS = "config.json", "preprocessor_config.json", "model.safetensors"

FAMILIES = ("dinov2", "dinov2_with_registers", "dinov3_vit", "vit")
"""Those whose output is known to end with a vector for each patch, row by row."""

_LONGEST_WAIT = 24 * 3600
"""Seconds. A setting that means "for ever" overflows the timer of the client's sockets."""

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_FILES = f"{CONFIG}, {PREPROCESSING} and {WEIGHTS}"


class Weights(NamedTuple):
    """An encoder on this machine. `name` is the hub's, or the absolute path of a folder."""

    name: str
    file: Path
    sha256: str
    config: dict[str, Any]
    preprocessing: dict[str, Any]


def find_weights(name: str | None, wanted_hash: str | None) -> Weights:
    """The network is used only if the files are not here yet."""
    name = name or DEFAULT_ENCODER
    if (folder := Path(name).expanduser()).is_dir():
        name = str(folder := folder.resolve())
    elif _HUB_NAME.fullmatch(name):
        folder = _downloaded(name) or _download(name)
    else:
        raise EncoderError(
            f"The encoder {name} is neither a folder nor a model's name on the Hugging Face hub. "
            "If it has moved, name its new folder as the encoder."
        )
    config, preprocessing = _config(name, folder / CONFIG), _settings(name, folder / PREPROCESSING)
    file = folder / WEIGHTS
    try:
        status = file.stat()
        found = _sha256(file, status.st_size, status.st_mtime_ns)
    except OSError as error:
        raise _lacking(name, WEIGHTS) from error
    if wanted_hash and found != wanted_hash.lower():
        raise EncoderError(
            f"The encoder {name} has other weights than those that are needed, so answers would be "
            f"wrong. Name as the encoder a folder whose {WEIGHTS} has the SHA-256 {wanted_hash}, "
            "or train again with this one."
        )
    return Weights(name, file, found, config, preprocessing)


@lru_cache(maxsize=8)
def _sha256(file: Path, *signs_of_change: int) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _lacking(name: str, file: str) -> EncoderError:
    return EncoderError(
        f"The encoder {name} has no readable {file}. It needs {_FILES}. Weights in other formats "
        "are never loaded, as they can run code."
    )


def _settings(name: str, file: Path) -> dict[str, Any]:
    try:
        return {**json.loads(file.read_bytes())}
    except (OSError, ValueError, TypeError) as error:
        raise _lacking(name, file.name) from error


def _config(name: str, file: Path) -> dict[str, Any]:
    config = _settings(name, file)
    if config.get("model_type") not in FAMILIES:
        raise EncoderError(
            f"{name} is not an encoder of patches that MILDM can use. Choose a DINOv2, DINOv3 or "
            f"ViT model, such as {DEFAULT_ENCODER}."
        )
    return config


def _downloaded(name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    try:
        files = [try_to_load_from_cache(name, file) for file in (CONFIG, PREPROCESSING, WEIGHTS)]
    except ValueError:  # a name that the hub would not allow
        return None
    return Path(str(files[0])).parent if all(isinstance(file, str) for file in files) else None


class _Progress(tqdm):
    """Takes the place of the client's bar."""

    monitor_interval = 0  # or tqdm would leave a thread running

    def __init__(self, **settings: Any) -> None:
        settings["file"] = StringIO()
        super().__init__(**settings)

    def update(self, n: float | None = 1) -> None:
        super().update(n or 0)
        checkpoint(self.n / self.total if self.total else 0)


def _download(name: str) -> Path:
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download, hf_hub_url

    def fetch(file: str) -> Path:
        return Path(hf_hub_download(name, file, tqdm_class=_Progress))

    with _quiet_client(), _plain_errors(name):
        with step(0, 1, f"Looking up the encoder {name}", length=0):
            address = hf_hub_url(name, WEIGHTS)
            size = get_hf_file_metadata(address, timeout=constants.HF_HUB_ETAG_TIMEOUT).size or 0
            _config(name, fetch(CONFIG))
            fetch(PREPROCESSING)
        message = f"Downloading the encoder {name} ({size / 1e6:,.0f} MB), this once"
        logging.getLogger("mildm").warning("%s. Your pictures stay on this computer.", message)
        with step(0, 1, message):
            folder = fetch(WEIGHTS).parent
    start_again()
    return folder


@contextmanager
def _quiet_client() -> Iterator[None]:
    """No telemetry and no log. Plain HTTP too, since a download by Xet cannot be cancelled."""
    from huggingface_hub import constants

    wanted = {
        "HF_HUB_DISABLE_TELEMETRY": True,
        "HF_HUB_DISABLE_XET": True,
        "HF_HUB_ETAG_TIMEOUT": min(constants.HF_HUB_ETAG_TIMEOUT, _LONGEST_WAIT),
    }
    before = {name: getattr(constants, name) for name in wanted}
    log = logging.getLogger("huggingface_hub")
    level = log.level
    vars(constants).update(wanted)
    log.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        vars(constants).update(before)
        log.setLevel(level)


@contextmanager
def _plain_errors(name: str) -> Iterator[None]:
    from huggingface_hub import errors

    try:
        yield
    except EncoderError:
        raise
    except errors.RemoteEntryNotFoundError as error:
        raise EncoderError(f"The encoder {name} lacks one of {_FILES} on the hub.") from error
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        raise EncoderError(
            f"The encoder {name} is no folder, and the Hugging Face hub has no such model that is "
            "open to you. Check its spelling."
        ) from error
    except Exception as error:  # the client's HTTP library has errors of its own
        cause = getattr(error, "strerror", None) or "the hub did not send it"
        raise EncoderError(
            f"The encoder {name} is not on this computer, and could not be downloaded ({cause}). "
            f"Connect to the internet once. Or copy {_FILES} from huggingface.co/{name} into a "
            "folder, and name that as the encoder."
        ) from error
