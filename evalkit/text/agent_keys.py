"""The names of columns and metadata keys that say whose conversation it is."""

import re
from collections.abc import Iterable

_AGENT = (
    r"agent(?:in|en)?|assignee|assigned[ _.-]?(?:to|agent)|handled[ _.-]?by"
    r"|(?:sach)?bearbeiter(?:in)?|mitarbeiter(?:in)?|berater(?:in)?|bearbeitet[ _.-]?von"
    r"|(?:ticket|case)[ _.-]?owner|zugewiesen[ _.-]?an|(?:接待)?客服|坐席|处理人|受理人|负责人"
)
_KEY = re.compile(
    rf"(?:{_AGENT})[ _.-]?(?:(name|姓名|名称|昵称)|(id|e-?mail|工号|编号))?", re.IGNORECASE
)
_ABOUT = re.compile(_AGENT, re.IGNORECASE)


def agent_keys(keys: Iterable[str]) -> list[str]:
    """Those of `keys` that name the agent: `agent` itself, then other names, then ids."""
    found = [key for key in keys if _KEY.fullmatch(key.strip())]
    return sorted(found, key=lambda key: (key.casefold() != "agent", is_agent_id(key)))


def is_agent_id(key: str) -> bool:
    """Whether the key holds an agent's id.

    Such as `agent_id`. A speaker's name serves a reader better.
    """
    return bool((match := _KEY.fullmatch(key.strip())) and match[2])


def is_about_agent(key: str) -> bool:
    """Whether the key may tell anything of an agent, as `previous_assignee` does."""
    return bool(_ABOUT.search(key))
