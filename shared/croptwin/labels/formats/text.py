"""Text files, which are UTF-8 unless the caller says otherwise."""

from pathlib import Path

from croptwin.errors import UnreadableFile
from croptwin.labels.table import Reading


def read_text(path: Path, reading: Reading) -> str:
    try:
        return path.read_text(reading.encoding or "utf-8").removeprefix("\ufeff")
    except UnicodeError as error:
        raise wrong_encoding(path.name, reading) from error


def wrong_encoding(source: str, reading: Reading) -> UnreadableFile:
    return UnreadableFile(
        f"{source} is not {reading.encoding or 'UTF-8'} text. Save it as UTF-8, "
        f"or name its encoding with {reading.prefix}_encoding, such as cp1252 or utf-16."
    )
