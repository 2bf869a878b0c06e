"""The errors a user can act on. Each message is a plain sentence: the cause, then the remedy."""


class MildmError(ValueError):
    """A problem to show as it is, without a traceback."""


class DataError(MildmError):
    """A file or an array cannot be read, written or learned from."""


class UnlikeTraining(DataError):
    """New bags differ so much from the training bags that a model's answers would mislead."""


class SettingsError(MildmError):
    """The settings are invalid, or do not suit the data."""


class Cancelled(BaseException):
    """Raised by a progress callback to stop the work.

    Like KeyboardInterrupt it is no Exception, so that it is never recorded as a method's failure.
    """


class NotInstalled(DataError):
    """The data needs a part of MILDM that is not installed."""


class EncoderError(DataError):
    """The encoder of pictures cannot be had or used. Another folder may hold it."""
