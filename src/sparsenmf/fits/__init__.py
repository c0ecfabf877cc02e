"""Many fits: experiments, the store that makes each of their runs once, and their consensus."""
