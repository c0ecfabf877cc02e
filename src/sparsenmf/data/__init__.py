"""Reading data: matrices, sample sheets, lists of files, and our stored format."""
