"""The keys, the presets, and checking a config. This imports no numerical library."""
