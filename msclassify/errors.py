"""The error that users can do something about."""

import os


class InputError(ValueError):
    """Bad input or usage. Its text joins its parts as the command line shows them.

    Attributes
    ----------
    cause
        What is wrong.
    remedy
        What to do about it, if the cause does not say.
    file
        The file or folder at fault, if there is one.
    option
        The keyword that helps, such as ``"force"``, if there is one.
    """

    def __init__(
        self,
        cause: str,
        remedy: str = "",
        *,
        file: str | os.PathLike[str] | None = None,
        option: str = "",
    ) -> None:
        self.cause, self.remedy, self.file, self.option = cause, remedy, file, option
        super().__init__(worded(self, remedy))


class UnusableLabel(InputError):
    """A label lacks the classes or the subjects that a run needs. Of several, it is skipped."""


def worded(error: InputError, remedy: str) -> str:
    """The file and the cause, with the error's ``remedy`` or a front end's own."""
    named = error.file is None or error.cause.startswith(str(error.file))
    return "; ".join(filter(None, [("" if named else f"{error.file}: ") + error.cause, remedy]))
