"""One reader for each kind of file that labels and fields come in."""
