"""The Jinja environment of every page. A page extends `base.html` and is one file, offline."""

from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from pydantic_core import to_json

from evalkit.support.files import replacing
from evalkit.words import Language, Words

_ASSETS = Path(__file__).parents[1] / "render" / "assets"


def asset(*names: str) -> Markup:
    """Style sheets or scripts from `assets/`, to put inside the page."""
    return Markup("\n".join((_ASSETS / name).read_text(encoding="utf-8") for name in names))


def script_safe(json: str) -> Markup:
    """JSON in which no text can end the `<script>` element around it."""
    return Markup(json.replace("<", "\\u003c"))


def _data(value: object) -> Markup:
    return script_safe(to_json(value, inf_nan_mode="null").decode())


@cache
def environment(package: str = "evalkit.render") -> Environment:
    """Finds the templates in `package`'s folder `templates`, and the shared ones."""
    loader = ChoiceLoader([PackageLoader(package), PackageLoader("evalkit.render")])
    jinja = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    jinja.globals["asset"] = asset
    jinja.filters["data"] = _data
    return jinja


def render_page(
    template: str, /, *, package: str = "evalkit.render", language: Language = "en", **values: Any
) -> str:
    """The filled template. It also gets `words`, for texts and number formats in `language`."""
    return environment(package).get_template(template).render(words=Words(language), **values)


def write_page(path: Path, template: str, /, *, language: Language = "en", **values: Any) -> None:
    """Fill one of the shared templates straight into a file, for a page too large to hold twice."""
    with replacing(path) as file:
        page = environment().get_template(template)
        file.writelines(page.generate(words=Words(language), **values))
