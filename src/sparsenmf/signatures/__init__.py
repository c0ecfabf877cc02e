"""Which of a reference's components are in each sample, and how much of each."""
