from tests.runs.conftest import _shop, server

__all__ = ["_shop", "server"]
