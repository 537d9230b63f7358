"""Which published model the local judge's encoder is."""

from evalkit.models.download import Published

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
"""Fixed, because trained judges and calibrations hold numbers that fit these weights alone."""

_ENCODER = Published(
    MODEL,
    REVISION,
    files=("config.json", "tokenizer.json", "model.safetensors"),
    megabytes=480,
    short_name="minilm",
    purpose="the local judge's model",
    by_hand="into a folder and pass --encoder FOLDER. --judge none checks the rules alone.",
)

check_folder = _ENCODER.check_folder
converted_model = _ENCODER.converted
is_at_hand = _ENCODER.is_at_hand
