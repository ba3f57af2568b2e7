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
        super().__init__(self.worded(remedy))

    def worded(self, remedy: str) -> str:
        """The file and the cause, with a front end's own ``remedy``."""
        named = self.file is None or self.cause.startswith(str(self.file))
        return "; ".join(filter(None, [("" if named else f"{self.file}: ") + self.cause, remedy]))


class UnusableLabel(InputError):
    """A label lacks the classes or the subjects that a run needs. Of several, it is skipped."""
