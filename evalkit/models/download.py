"""Where a model's files come from: the user's cache, a folder, or one download."""

import logging
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from evalkit.support.digest import digest
from evalkit.support.errors import SetupError

CONVERTED = ("config.json", "tokenizer.json", "model.bin")

log = logging.getLogger("evalkit")


def cache() -> Path:
    """The folder in which converted models are kept."""
    return Path(os.environ.get("EVALKIT_CACHE") or user_cache_path("evalkit")).expanduser()


@dataclass(frozen=True)
class Published:
    """One revision of a model on Hugging Face."""

    name: str
    revision: str
    files: tuple[str, ...]
    megabytes: int
    short_name: str
    """Names its folder in the cache."""
    purpose: str
    """What messages call it, such as "the local judge's model"."""
    by_hand: str
    """Ends the advice "copy the files from the hub ...", for a machine without a connection."""

    def check_folder(self, folder: Path) -> None:
        """Refuse a folder that holds neither the published model nor a converted one."""
        if not folder.is_dir():
            raise SetupError(f"{folder}: the folder of {self.purpose} does not exist")
        if not _holds(folder, CONVERTED) and not _holds(folder, self.files):
            missing = ", ".join(name for name in self.files if not (folder / name).is_file())
            raise SetupError(f"{folder}: this folder lacks {missing} of {self.name}")

    def is_at_hand(self) -> bool:
        """Whether it can be loaded with no download."""
        return _holds(self._place, CONVERTED)

    @property
    def _place(self) -> Path:
        return cache() / f"{self.short_name}-{self.revision[:8]}"

    def converted(self, folder: Path | None = None) -> Path:
        """A folder that CTranslate2 can load. It is made once, and appears whole or not at all."""
        if folder is None:
            target = self._place
        else:
            self.check_folder(folder)
            if _holds(folder, CONVERTED):
                return folder
            target = cache() / self._name_for(folder)
        if _holds(target, CONVERTED):
            return target
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{target}.lock"):
                if not _holds(target, CONVERTED):  # another process may have made it meanwhile
                    self._build(folder or self._download(), target)
        except OSError as error:
            raise SetupError(
                f"{target.parent}: {self.purpose} cannot be stored here ({error}). "
                "Set EVALKIT_CACHE to a folder with 150 MB of room."
            ) from error
        return target

    def _name_for(self, folder: Path) -> str:
        """A name in the cache that changes when the folder's files do."""
        files = [(folder / name).stat() for name in self.files]
        stamp = digest(folder.resolve(), [(file.st_size, file.st_mtime_ns) for file in files])
        return f"folder-{stamp[:12]}"

    def _download(self) -> Path:
        from huggingface_hub import hf_hub_download

        log.info("Fetching %s, once (%d MB): %s", self.purpose, self.megabytes, self.name)
        try:
            got = [hf_hub_download(self.name, file, revision=self.revision) for file in self.files]
        except Exception as error:  # the hub's errors change with its HTTP library
            cause = str(error.__cause__ or error).partition("\n")[0] or type(error).__name__
            raise SetupError(
                f"{self.purpose.capitalize()} could not be downloaded ({cause}). Connect once, or "
                f"copy {', '.join(self.files)} from https://huggingface.co/{self.name} "
                f"{self.by_hand}"
            ) from error
        return Path(got[0]).parent

    def _build(self, source: Path, target: Path) -> None:
        from evalkit.models.conversion import convert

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
            raise SetupError(
                f"{source}: this is not a whole copy of {self.name} ({error})"
            ) from error
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _holds(folder: Path, names: tuple[str, ...]) -> bool:
    return all(os.path.isfile(folder / name) for name in names)  # noqa: PTH113 (never raises)
