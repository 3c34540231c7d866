"""Finding an embedding model on disk, and the one download that the product makes.

huggingface_hub is slow to import, so it is loaded only for a model that comes from the hub.
"""

import contextlib
import logging
import os
import re
import threading
from concurrent.futures import Future
from importlib.util import find_spec

from mcp_memory.errors import Refusal
from mcp_memory.tuples import NamedTuple

_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")  # best first
_TOKENIZER = "tokenizer.json"
_HUB_NAME = r"\w+(?:[.-]\w+)*/\w+(?:[.-]\w+)*"

# The commit that the benchmarks were run on, so that a later upload changes nobody's results.
PINNED_REVISIONS = {"Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9"}
_ANSWER_SECONDS = 5.0


class NoModel(Refusal):
    """Search goes on by keywords; the message says why."""


class _NotDownloaded(NoModel):
    """The one case that a download can mend."""


class ModelFiles(NamedTuple):
    weights: str
    tokenizer: str


def find(name: str, root: str) -> ModelFiles:
    """`name` is a folder, absolute or from `root`, or a model in Hugging Face's cache. No network."""
    _check_runtime()
    folder = os.path.join(root, os.path.expanduser(name))
    if os.path.isdir(folder):
        copies = [_files_in_folder(folder)]
        if_incomplete = NoModel(f"The folder {name} must hold tokenizer.json and model.onnx.")
    elif _is_hub_name(name):
        # Earlier releases downloaded the main branch, and that copy goes on serving.
        copies = [_files_in_hub_cache(name, revision) for revision in (PINNED_REVISIONS.get(name), "main")]
        if_incomplete = _NotDownloaded(f"The model {name} is not downloaded. Run `mcp-memory index`.")
    else:
        raise NoModel(f"The model {name} is neither a folder nor an owner/name. Correct `model` in the config.")

    for found in copies:
        for weights in _WEIGHTS:
            if weights in found and _TOKENIZER in found:
                return ModelFiles(found[weights], found[_TOKENIZER])
    raise if_incomplete


def fetch(name: str, root: str) -> ModelFiles:
    """Like `find`, but download the model, with a progress bar, if it is missing."""
    with contextlib.suppress(_NotDownloaded):
        return find(name, root)
    return _download(name)


def _files_in_folder(folder: str) -> dict[str, str]:
    found = {}
    for file in (*_WEIGHTS, _TOKENIZER):
        path = os.path.join(folder, file)
        if os.path.isfile(path):
            found[file] = path
    return found


def _files_in_hub_cache(name: str, revision: str | None) -> dict[str, str]:
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    found = {}
    for file in (*_WEIGHTS, _TOKENIZER):
        try:
            path = try_to_load_from_cache(name, file, revision=revision)
        except HFValidationError:
            raise NoModel(f"Hugging Face allows no model named {name}. Correct `model` in the config.") from None
        if isinstance(path, str):
            found[file] = path
    return found


def _download(name: str) -> ModelFiles:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError

    revision = PINNED_REVISIONS.get(name)
    library_log = logging.getLogger("huggingface_hub")
    level = library_log.level
    library_log.setLevel(logging.ERROR)  # it warns of each retry
    try:
        _check_the_hub_answers(name, revision)
        tokenizer = hf_hub_download(name, _TOKENIZER, revision=revision)
        for file in _WEIGHTS:
            try:
                return ModelFiles(hf_hub_download(name, file, revision=revision), tokenizer)
            except RemoteEntryNotFoundError:
                continue
    except Exception as error:  # each HTTP library that the hub has used raises its own kinds
        raise NoModel(
            f"The model {name} could not be downloaded ({type(error).__name__}). "
            "Check the network and the name, then run `mcp-memory index`; or set `model` to a local folder."
        ) from None
    finally:
        library_log.setLevel(level)
    raise NoModel(f"The model {name} has no ONNX weights. Name one that has onnx/model.onnx.")


def _check_the_hub_answers(name: str, revision: str | None) -> None:
    """One try, where a download would retry for minutes. On a thread, as no timeout covers a name's lookup."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    url = hf_hub_url(name, _TOKENIZER, revision=revision)
    answer: Future[object] = Future()

    def ask() -> None:
        try:
            answer.set_result(get_hf_file_metadata(url, timeout=_ANSWER_SECONDS))
        except Exception as error:
            answer.set_exception(error)

    threading.Thread(target=ask, name="hub", daemon=True).start()
    answer.result(_ANSWER_SECONDS)


def _check_runtime() -> None:
    if not find_spec("onnxruntime"):
        raise NoModel(
            "onnxruntime is not installed. Install mcp-memory again under a Python for which it has builds "
            "(`pipx install --python python3.13`), or set `semantic = false` in the config."
        )


def _is_hub_name(name: str) -> bool:
    return re.fullmatch(_HUB_NAME, name) is not None
