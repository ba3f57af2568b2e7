"""What all pages share: users' text is escaped, and a missing value is an error."""

from types import CodeType

from jinja2 import BytecodeCache, ChoiceLoader, Environment, PackageLoader, StrictUndefined
from jinja2.bccache import Bucket

from msclassify.report import wording


class _Compiled(BytecodeCache):
    """Compiling a report's templates takes far longer than filling them in."""

    def __init__(self) -> None:
        self._code: dict[str, CodeType | None] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.code = self._code.get(bucket.key)

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._code[bucket.key] = bucket.code


_COMPILED = _Compiled()


def new_environment(package: str = __package__) -> Environment:
    """For the templates of a job's ``package`` and the shared ones, with ``wording``'s filters."""
    loader = ChoiceLoader([PackageLoader(package), PackageLoader(__package__)])
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, bytecode_cache=_COMPILED
    )
    environment.filters.update(wording.FILTERS)
    return environment
