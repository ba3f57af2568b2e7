"""What all pages share: users' text is escaped, and a missing value is an error."""

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from msclassify.report import wording


def new_environment(package: str = __package__) -> Environment:
    """For the templates of a job's ``package`` and the shared ones, with ``wording``'s filters."""
    loader = ChoiceLoader([PackageLoader(package), PackageLoader(__package__)])
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    environment.filters.update(wording.FILTERS)
    return environment
