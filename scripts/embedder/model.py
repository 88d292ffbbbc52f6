"""A sentence-embedding model in ONNX form."""

from collections.abc import Sequence
from pathlib import Path

import numpy
import onnxruntime
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from tokenizers import Tokenizer, Truncation

MOST_TOKENS = 256
TOKENS_AT_ONCE = 1024


def find_files(model: str) -> tuple[Path, Path]:
    """The tokenizer and the network of a folder, or of a name on the model hub, which is asked only once."""
    folder = Path(model)
    if folder.is_dir():
        network = next((path for path in (folder / "onnx/model.onnx", folder / "model.onnx") if path.is_file()), None)
        if not network or not (folder / "tokenizer.json").is_file():
            raise FileNotFoundError("the folder must hold tokenizer.json, and model.onnx or onnx/model.onnx")
        return folder / "tokenizer.json", network
    if model.startswith(("/", ".", "~")):
        raise FileNotFoundError("there is no such folder")

    def fetch(name: str) -> Path:
        cached = try_to_load_from_cache(model, name)
        return Path(cached if isinstance(cached, str) else hf_hub_download(model, name))

    return fetch("tokenizer.json"), fetch("onnx/model.onnx")


class Model:
    """Thread-safe. Each call takes `threads` cores."""

    def __init__(self, model: str, threads: int) -> None:
        tokenizer, network = find_files(model)
        self._tokenizer = Tokenizer.from_file(str(tokenizer)).compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        self._session = onnxruntime.InferenceSession(str(network), options, providers=["CPUExecutionProvider"])

    def embed(self, texts: Sequence[str]) -> list[bytes]:
        """For each text the mean of its tokens' vectors, at length 1, as little-endian floats."""
        cut = Truncation(max_length=MOST_TOKENS)
        tokens = [self._tokenizer.encode(text, padding=None, truncation=cut).ids for text in texts]
        vectors = [b""] * len(texts)
        # Texts of like length run together, since padding costs as much as a word.
        waiting = sorted(range(len(texts)), key=lambda i: -len(tokens[i]))
        while waiting:
            longest = len(tokens[waiting[0]])
            group = [i for i in waiting[: TOKENS_AT_ONCE // longest] if len(tokens[i]) >= 0.85 * longest]
            waiting = waiting[len(group) :]
            for i, vector in zip(group, self._run([tokens[i] for i in group])):
                vectors[i] = vector
        return vectors

    def _run(self, tokens: list[list[int]]) -> list[bytes]:
        """The first is the longest."""
        ids, mask, types = numpy.zeros((3, len(tokens), len(tokens[0])), numpy.int64)
        for row, own in enumerate(tokens):
            ids[row, : len(own)], mask[row, : len(own)] = own, 1
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": types}
        states = self._session.run(None, {given.name: inputs[given.name] for given in self._session.get_inputs()})[0]
        sums = (states * mask[:, :, None]).sum(axis=1)
        return [(vector / numpy.linalg.norm(vector)).astype("<f4").tobytes() for vector in sums]
