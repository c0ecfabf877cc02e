"""The readers of files, with one module for each format. `registry` picks the reader."""
