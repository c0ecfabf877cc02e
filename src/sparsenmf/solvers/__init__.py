"""The solvers, which take arrays and return factors."""
