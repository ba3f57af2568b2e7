"""The error that users can do something about."""


class InputError(ValueError):
    """Bad input or usage. The message names the file or option, the cause and what to do."""


class UnusableLabel(InputError):
    """A label lacks the classes or the subjects that a run needs. Of several, it is skipped."""
