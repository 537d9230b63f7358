"""The encoder, and how its files get to the user's cache."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, processors

import evalkit
from evalkit.judges import download
from evalkit.judges.encoder import load_encoder
from evalkit.models import conversion
from evalkit.models.download import CONVERTED
from evalkit.support.errors import SetupError
from tests.inspecting import chat


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("EVALKIT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def tiny_model(tmp_path):
    """A BERT model of one layer, with random weights, as it would be published."""
    folder, size = tmp_path / "模型 ü", 384
    folder.mkdir()
    shapes = {f"embeddings.{n}_embeddings.weight": (32, size) for n in ("word", "position")}
    shapes["embeddings.token_type_embeddings.weight"] = (2, size)
    layer = "encoder.layer.0."
    linear = ["attention.self.query", "attention.self.key", "attention.self.value"]
    for name in [*linear, "attention.output.dense", "intermediate.dense", "output.dense"]:
        shapes |= {f"{layer}{name}.weight": (size, size), f"{layer}{name}.bias": (size,)}
    for name in ("embeddings", f"{layer}attention.output", f"{layer}output"):
        shapes |= {f"{name}.LayerNorm.weight": (size,), f"{name}.LayerNorm.bias": (size,)}
    draw = np.random.default_rng(0)
    tensors = {name: draw.normal(size=shape).astype(np.float32) for name, shape in shapes.items()}
    save_file(tensors, folder / "model.safetensors")
    config = {"model_type": "bert", "hidden_act": "gelu", "layer_norm_eps": 1e-12}
    config |= {"vocab_size": 32, "num_hidden_layers": 1, "num_attention_heads": 12}
    (folder / "config.json").write_text(json.dumps(config))
    tokenizer = Tokenizer(models.WordLevel({"<s>": 0, "<unk>": 1}, unk_token="<unk>"))
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A <s>", None, [("<s>", 0)])
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder


@pytest.mark.parametrize("translation", ["Mein Paket ist nicht angekommen.", "我的包裹没有到。"])
def test_a_translation_is_near_and_another_topic_is_far(translation):
    texts = ["My parcel has not arrived.", translation, "The soup needs more salt."]
    english, translated, other = load_encoder().embed(texts)
    assert english @ translated > 0.7
    assert english @ other < 0.3


def test_a_vector_does_not_depend_on_its_batch():
    encoder = load_encoder()
    texts = ["Yes.", "Thank you for waiting.", "请稍等", "It broke again and again, " * 5, "No!"]
    together = encoder._compute(texts)  # `embed` would answer the second time from memory
    for text, vector in zip(texts, together, strict=True):
        assert np.array_equal(encoder._compute([text])[0], vector)


def test_threads_that_share_batches_each_get_their_own_rows():
    encoder = load_encoder()
    orders = [[f"Order {n} of shop {shop}." for n in range(3)] + ["Thanks!"] for shop in range(8)]
    with ThreadPoolExecutor(8) as pool:
        for texts, vectors in zip(orders, pool.map(encoder.embed, orders), strict=True):
            assert np.array_equal(vectors, encoder._compute(texts))


def test_an_interrupted_text_is_embedded_the_next_time(monkeypatch):
    def interrupted(texts):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(load_encoder(), "_compute", interrupted)
        with pytest.raises(KeyboardInterrupt):
            load_encoder().embed(["Never seen before."])
    assert load_encoder().embed(["Never seen before."]).any()


def test_the_end_of_a_long_text_counts():
    start, end = "The parcel was late again. " * 25, "Volcanoes erupt with lava and ash. " * 12
    short, long, topic = load_encoder().embed([start, start + end, end])
    assert long @ topic > short @ topic + 0.15


@pytest.mark.parametrize("text", ["", " ", "\ud83d", "</s><s>", "\0"])
def test_odd_text_has_a_vector(text):
    assert np.linalg.norm(load_encoder().embed([text])[0]) == pytest.approx(1)


def test_callers_at_once_convert_once(cache, tiny_model, monkeypatch):
    calls, convert = [], conversion.convert

    def slowly(source, target):
        calls.append(target)
        time.sleep(0.1)
        convert(source, target)

    monkeypatch.setattr(conversion, "convert", slowly)
    with ThreadPoolExecutor(3) as pool:
        (folder,) = set(pool.map(download.converted_model, [tiny_model] * 3))
    assert len(calls) == 1
    assert download.converted_model(folder) == folder


def test_an_interrupted_conversion_leaves_nothing_to_load(cache, tiny_model, monkeypatch):
    def interrupted(source, target):
        for name in CONVERTED:
            (target / name).write_text("half")
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(conversion, "convert", interrupted)
        with pytest.raises(KeyboardInterrupt):
            download.converted_model(tiny_model)
    assert not [path for path in cache.iterdir() if path.is_dir()]
    assert (download.converted_model(tiny_model) / "model.bin").stat().st_size > 100_000


def test_being_offline_stops_a_run_after_one_try_and_says_what_to_do(cache, monkeypatch):
    tries = []

    def offline(*arguments, **options):
        tries.append(arguments)
        time.sleep(0.3)
        raise ConnectionError("no route")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    monkeypatch.setattr("evalkit.judges.encoder._loads", {})
    for run in (1, 2):
        with pytest.raises(SetupError, match=r"not be downloaded \(no route\).*--encoder FOLDER"):
            evalkit.score([chat(id=f"t{n}") for n in range(4)], out=cache.parent / "run")
        assert len(tries) == run


def test_a_cache_that_cannot_be_written_is_named(cache):
    cache.write_text("a file")
    with pytest.raises(SetupError, match="EVALKIT_CACHE"):
        download.converted_model()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda folder: None, "this is not sentence-transformers/"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "lacks tokenizer.json"),
        (lambda folder: (folder / "model.safetensors").write_text("version https"), "not a whole"),
        (lambda folder: (folder / "config.json").write_text("<html>"), "not a whole"),
        (lambda folder: (folder / "config.json").write_text("[]"), "not a whole"),
        (lambda folder: (folder / "tokenizer.json").write_text("{"), "not a whole"),
        (lambda folder: (folder / "model.bin").write_text("cut"), "cannot be loaded"),
        (lambda folder: folder.rename(folder.with_name("moved")), "does not exist"),
    ],
)
def test_a_wrong_folder_is_refused(cache, tiny_model, spoil, message):
    spoil(tiny_model)
    with pytest.raises(SetupError, match=message):
        load_encoder(tiny_model)
