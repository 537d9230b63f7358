from tests.comparison.conftest import _in_scratch_folder

__all__ = ["_in_scratch_folder"]
