"""From the given files to the data that is fitted: batch correction and the surveyed sample."""
