"""The report as one HTML page that needs nothing else, with its figures as SVG files beside it."""

import re
import warnings
from base64 import b64encode
from collections.abc import Iterable
from pathlib import Path

from jinja2 import Environment, Template

from msclassify.report import Page
from msclassify.report.pictures import Picture
from msclassify.report.templating import new_environment


def write_report(folder: Path, page: Page, pictures: Iterable[Picture]) -> None:
    """Write report.html and report_figures."""
    images, failed = dict[str, str](), dict[str, str]()
    environment = new_environment(page.package)
    environment.globals.update(r=page.facts, methods=page.methods, images=images, failed=failed)
    # Other processes may still be drawing, so the templates are compiled first.
    template, figures = _compiled(environment, page.template), folder / "report_figures"
    figures.mkdir()
    for picture in sorted(pictures, key=lambda picture: picture.name):
        if picture.failure:
            failed[picture.name] = picture.failure
            message = f"the plot {picture.name} could not be drawn: {picture.failure}"
            warnings.warn(message, stacklevel=2)
        else:
            (figures / f"{picture.name}.svg").write_bytes(picture.svg)
            images[picture.name] = b64encode(picture.svg).decode()
    (folder / "report.html").write_text(template.render(), encoding="utf-8")


def _compiled(environment: Environment, name: str) -> Template:
    """A template, with those that it uses in the environment's cache."""
    assert environment.loader is not None
    source = environment.loader.get_source(environment, name)[0]
    for other in re.findall(r'{%-? (?:extends|from|import|include) "(.+?)"', source):
        _compiled(environment, other)
    return environment.get_template(name)
