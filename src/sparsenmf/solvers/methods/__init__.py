"""The factorization methods, with one module for each. `solvers.registry` names them."""
