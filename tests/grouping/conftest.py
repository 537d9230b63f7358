from tests.browser import page, tab

__all__ = ["page", "tab"]
