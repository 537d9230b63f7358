"""Turn a BERT model's safetensors file into a CTranslate2 encoder, without PyTorch."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import common_spec, transformer_spec
from safetensors import safe_open
from tokenizers import BertWordPieceTokenizer, Tokenizer

from evalkit.models.bert import HEAD


def convert(source: Path, target: Path) -> None:
    """Write the model in `source` to the empty folder `target`, with 8-bit weights.

    CTranslate2 runs no layer that classifies tokens, so such a layer gets a file of its own.
    """
    config = json.loads((source / "config.json").read_text(encoding="utf-8"))
    if (config.get("model_type"), config.get("hidden_act")) != ("bert", "gelu"):
        raise ValueError("config.json does not describe a BERT model")
    tokenizer = _tokenizer(source)
    with safe_open(source / "model.safetensors", framework="numpy") as file:
        classifies = "classifier.weight" in set(file.keys())
        spec = _spec(config, lambda name: file.get_tensor(f"bert.{name}" if classifies else name))
        if classifies:
            head = {part: file.get_tensor(f"classifier.{part}") for part in ("weight", "bias")}
            labels = [config["id2label"][str(row)] for row in range(len(head["bias"]))]
            np.savez(target / HEAD, labels=labels, **head)
    spec.config.layer_norm_epsilon = config["layer_norm_eps"]
    # The encoder is given token numbers, so the vocabulary only has to have the right size.
    spec.register_vocabulary(["<unk>", *map(str, range(1, config["vocab_size"]))])
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))
    (target / "tokenizer.json").write_text(tokenizer, encoding="utf-8")


def _tokenizer(source: Path) -> str:
    """The tokenizer as JSON. An older model has only its vocabulary, which is read as cased."""
    if not (source / "tokenizer.json").is_file():
        return str(BertWordPieceTokenizer(str(source / "vocab.txt"), lowercase=False).to_str())
    tokenizer = (source / "tokenizer.json").read_text(encoding="utf-8")
    Tokenizer.from_str(tokenizer)  # a cut file must not reach the cache
    return tokenizer


def _spec(config: dict[str, Any], tensor: Callable[[str], Any]) -> Any:
    encoder = transformer_spec.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=common_spec.Activation.GELU,
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=common_spec.EmbeddingsMerge.ADD,
    )

    def linear(spec: Any, *names: str) -> None:
        spec.weight = np.concatenate([tensor(f"{name}.weight") for name in names])
        spec.bias = np.concatenate([tensor(f"{name}.bias") for name in names])

    def norm(spec: Any, name: str) -> None:
        spec.gamma = tensor(f"{name}.LayerNorm.weight")
        spec.beta = tensor(f"{name}.LayerNorm.bias")

    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = tensor("embeddings.word_embeddings.weight")
    encoder.embeddings[1].weight = tensor("embeddings.token_type_embeddings.weight")
    encoder.position_encodings.encodings = tensor("embeddings.position_embeddings.weight")
    norm(encoder.layernorm_embedding, "embeddings")
    for number, layer in enumerate(encoder.layer):
        at = f"encoder.layer.{number}"
        projections = [f"{at}.attention.self.{part}" for part in ("query", "key", "value")]
        linear(layer.self_attention.linear[0], *projections)
        linear(layer.self_attention.linear[1], f"{at}.attention.output.dense")
        norm(layer.self_attention.layer_norm, f"{at}.attention.output")
        linear(layer.ffn.linear_0, f"{at}.intermediate.dense")
        linear(layer.ffn.linear_1, f"{at}.output.dense")
        norm(layer.ffn.layer_norm, f"{at}.output")
    return transformer_spec.TransformerEncoderModelSpec(encoder)
