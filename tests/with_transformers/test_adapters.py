"""The encoder with low-rank adapters, on a tiny random one."""

import pickle
import shutil

import hub
import pytest
import spacy
import tiny
import torch
from commands import MODEL, flags, rnng
from engines import engine

from spacy_rnng import InputError
from spacy_rnng.native.library import build_name
from spacy_rnng.nn.pretrained.encoder import AdaptedEncoder
from spacy_rnng.pipeline.loading import find_parser
from spacy_rnng.pipeline.models.architectures import shims
from spacy_rnng.pipeline.models.shim import NetworkShim, Stored
from spacy_rnng.training.labelling import teacher_settings, use_int8

WORDS = ["The", "cat", "sleeps", "."]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return hub.encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="module")
def nlp(folder, corpus, tmp_path_factory):
    """It is loaded after its encoder's folder has gone."""
    work = tmp_path_factory.mktemp("trained")
    overrides = {"paths.train": corpus, "paths.dev": corpus, f"{MODEL}.discriminative.width": 16}
    overrides |= {f"{MODEL}.tok2vec.layers": 2, f"{MODEL}.tok2vec.frozen_layers": 1}
    overrides[f"{MODEL}.tok2vec.strength"] = 1.0
    overrides["paths.encoder"] = shutil.copytree(folder, work / "encoder")
    config = tiny.ROOT / "configs/en_trf.cfg"
    rnng("train", config, "--part", "discriminative", "-o", work / "run", *flags(overrides))
    shutil.rmtree(work / "encoder")
    return spacy.load(work / "run" / "model", config={"components.rnng_parser.inference": "greedy"})


def encoder_of(nlp):
    return shims(find_parser(nlp)[1].model)["tok2vec"]


@torch.no_grad()
def vectors(network, words=WORDS):
    return network(words, [len(words)])


def test_only_the_adapters_of_the_upper_layers_have_learned(nlp, folder):
    fresh = AdaptedEncoder(folder, {}, layers=2, frozen_layers=1, rank=16).state_dict()
    trained = encoder_of(nlp).network.state_dict()
    changed = [name for name in trained if not torch.equal(trained[name], fresh[name])]
    assert len(changed) == 12 and all("layer.1." in name and "lora_" in name for name in changed)


def test_merging_changes_no_vector_and_follows_an_update(nlp):
    network = pickle.loads(pickle.dumps(encoder_of(nlp))).network
    merged = vectors(network)
    assert not any("lora" in name for name in network.merged().state_dict())
    torch.testing.assert_close(vectors(network.train()), merged, atol=5e-3, rtol=0)
    with torch.no_grad():
        for weight in network.parameters():
            weight += torch.randn_like(weight) * weight.requires_grad
    assert not torch.allclose(vectors(network.eval()), merged, atol=0.05)


def test_parsing_merges_only_the_strength_of_the_adapters(nlp, folder):
    weights = encoder_of(nlp).network.state_dict()
    merged = []
    for strength in (0, 0.25, 1):
        network = AdaptedEncoder(folder, {}, layers=2, frozen_layers=1, rank=32, strength=strength)
        network.load_state_dict(weights)
        merged.append(network.merged().encoder.layer[1].output.dense.weight)
    assert not torch.equal(merged[0], merged[2])
    torch.testing.assert_close(merged[1], torch.lerp(merged[0], merged[2], 0.25))


def test_the_compiled_products_pass_the_same_gradients(nlp):
    found = []
    for name in ("", "off"):
        network = pickle.loads(pickle.dumps(encoder_of(nlp))).network.train()
        with engine(name):
            network(WORDS, [4])[:, :5].sum().backward()
        found.append(torch.cat([w.grad.ravel() for w in network.parameters() if w.requires_grad]))
    assert (found[0] - found[1]).norm() < 0.01 * found[1].norm()


def test_a_sentence_is_read_whole_and_by_itself(nlp):
    network, long = encoder_of(nlp).network, WORDS * 30
    with torch.no_grad():
        together = network([*long, *WORDS], [len(long), 4])
    assert len(together) == len(long) + 4 and together.abs().sum(1).all()
    torch.testing.assert_close(together[-4:], vectors(network), atol=1e-3, rtol=0)


def test_a_shipped_file_holds_the_adapters_and_checks_its_encoder(nlp, folder, tmp_path):
    trained = encoder_of(nlp)
    stored = Stored.read(trained.stored(whole=False).to_bytes())
    assert all("lora_" in name for name in stored.tensors)
    shim = NetworkShim(trained.build, {})
    shim.load(stored, folder)
    torch.testing.assert_close(vectors(shim.network), vectors(trained.network))
    with pytest.raises(InputError, match="over which these weights were trained"):
        shim.load(stored, hub.encoder(tmp_path / "other", seed=1))
    with pytest.raises(InputError, match="set base_model to a folder"):
        shim.load(stored, str(tmp_path / "absent"))


def test_weights_that_are_only_a_pickle_are_refused(folder, tmp_path):
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    (tmp_path / "model.safetensors").unlink()
    torch.save({}, tmp_path / "pytorch_model.bin")
    with pytest.raises(InputError, match="safetensors"):
        AdaptedEncoder(str(tmp_path), {}, layers=0, frozen_layers=0, rank=2)


@pytest.mark.skipif(build_name() not in ("avx2", "avx512"), reason="No build for 8 bits.")
@torch.no_grad()
def test_the_config_and_the_flag_both_choose_8_bits(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    name = "components.rnng_parser.int8"
    wide, narrow = (spacy.load(tmp_path, config={name: int8}) for int8 in (False, True))

    def read(pipeline):
        docs = [pipeline.make_doc(" ".join(WORDS))]
        return find_parser(pipeline)[1].predict(docs, with_vectors=True)[0][0][1].vectors

    assert 0 < abs(read(narrow) - read(wide)).max() < 0.1
    assert teacher_settings(wide)["rnng_parser.int8"] is False
    use_int8(wide)
    assert (read(wide) == read(narrow)).all()
    assert teacher_settings(wide)["rnng_parser.int8"] is True
