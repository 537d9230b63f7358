"""A simulated helpdesk shift with a referee: a live test for support agents."""

from evalkit.helpdesk.commands import export, run, serve

__all__ = ["export", "run", "serve"]
