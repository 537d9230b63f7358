"""Where the encoder's files come from: the user's cache, a folder, or one download."""

import logging
import os
import shutil
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from evalkit.support.digest import digest
from evalkit.support.errors import SetupError

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
"""Fixed, because trained judges and calibrations hold numbers that fit these weights alone."""

PUBLISHED = ("config.json", "tokenizer.json", "model.safetensors")
CONVERTED = ("config.json", "tokenizer.json", "model.bin")

log = logging.getLogger("evalkit")


def check_folder(folder: Path) -> None:
    """Refuse a folder that holds neither the published model nor a converted one."""
    if not folder.is_dir():
        raise SetupError(f"{folder}: the encoder's folder does not exist")
    if not _holds(folder, CONVERTED) and not _holds(folder, PUBLISHED):
        missing = ", ".join(name for name in PUBLISHED if not (folder / name).is_file())
        raise SetupError(f"{folder}: the encoder's folder lacks {missing} of {MODEL}")


def converted_model(folder: Path | None = None) -> Path:
    """A folder that CTranslate2 can load. It is made once, and appears whole or not at all."""
    if folder is not None:
        check_folder(folder)
        if _holds(folder, CONVERTED):
            return folder
    target = _cache() / (f"minilm-{REVISION[:8]}" if folder is None else _name_for(folder))
    if _holds(target, CONVERTED):
        return target
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{target}.lock"):
            if not _holds(target, CONVERTED):  # another process may have made it meanwhile
                _build(folder or _download(), target)
    except OSError as error:
        raise SetupError(
            f"{target.parent}: the encoder cannot be stored here ({error}). "
            "Set EVALKIT_CACHE to a folder with 150 MB of room."
        ) from error
    return target


def _cache() -> Path:
    return Path(os.environ.get("EVALKIT_CACHE") or user_cache_path("evalkit")).expanduser()


def _holds(folder: Path, names: tuple[str, ...]) -> bool:
    return all(os.path.isfile(folder / name) for name in names)  # noqa: PTH113 (never raises)


def _name_for(folder: Path) -> str:
    """Changes when the folder's files do."""
    files = [(folder / name).stat() for name in PUBLISHED]
    stamp = digest(folder.resolve(), [(file.st_size, file.st_mtime_ns) for file in files])
    return f"folder-{stamp[:12]}"


def _download() -> Path:
    from huggingface_hub import hf_hub_download

    log.info("Fetching the local judge's model, once (480 MB): %s", MODEL)
    try:
        files = [hf_hub_download(MODEL, name, revision=REVISION) for name in PUBLISHED]
    except Exception as error:  # the hub's errors change with its HTTP library
        cause = str(error.__cause__ or error).partition("\n")[0] or type(error).__name__
        raise SetupError(
            f"The local judge's model could not be downloaded ({cause}). Connect once, or copy "
            f"{', '.join(PUBLISHED)} from https://huggingface.co/{MODEL} into a folder and pass "
            "--encoder FOLDER. --judge none checks the rules alone."
        ) from error
    return Path(files[0]).parent


def _build(source: Path, target: Path) -> None:
    from evalkit.judges.conversion import convert

    draft = target.with_name(f"{target.name}.partial")
    shutil.rmtree(draft, ignore_errors=True)  # left by a process that was killed
    draft.mkdir()
    try:
        convert(source, draft)
        shutil.rmtree(target, ignore_errors=True)
        draft.rename(target)
    except OSError:
        raise
    except Exception as error:  # tokenizers raises nothing more specific
        raise SetupError(f"{source}: this is not a whole copy of {MODEL} ({error})") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)
