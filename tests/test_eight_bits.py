"""A model's folder stores its large matrices in 8 bits."""

import torch
from commands import MODEL, rnng, train

from spacy_rnng.pipeline.models.eight_bits import from_8_bits, to_8_bits
from spacy_rnng.pipeline.models.shim import Stored


def test_weights_in_8_bits_are_close_and_lose_nothing_the_second_time():
    torch.manual_seed(0)
    table = (torch.randn(50, 1000) * torch.logspace(-4, 1, 50)[:, None]).half()
    table[0] = 0
    weights = {"word_model.words": table, "word.weight": torch.randn(4, 4).half()}
    once = from_8_bits(stored := to_8_bits(weights))
    assert [stored[name].dtype for name in weights] == [torch.int8, torch.float16]
    error = (once["word_model.words"] - table).abs().amax(1)
    assert once.keys() == weights.keys() and (error <= table.abs().amax(1) / 220).all()
    assert from_8_bits(to_8_bits(once))["word_model.words"].equal(once["word_model.words"])


def test_a_models_folder_holds_its_large_matrices_in_8_bits(corpus, tmp_path):
    sizes = [f"--{MODEL}.tok2vec.affix_rows", 8000, f"--{MODEL}.tok2vec.width", 256]
    train("discriminative", corpus, tmp_path / "run", *sizes)
    pipeline, folder = tmp_path / "run" / "model", tmp_path / "en_tiny"
    rnng("package", pipeline, "--name", "en_tiny", "-o", folder, "--no-project", "--small")
    for file in folder.glob("*.safetensors"):
        tensors = Stored.from_file(file, weights=True).tensors
        assert {tensor.dtype for tensor in tensors.values()} == {torch.float16}
    encoder = Stored.from_file(folder / "tok2vec.safetensors", weights=True)
    saving = len(encoder.to_bytes()) - (folder / "tok2vec.safetensors").stat().st_size
    assert saving > 0.9 * sum(tensor.numel() for tensor in encoder.tensors.values())
