"""The tables, figures and pages of experiments, and what every report shares."""
