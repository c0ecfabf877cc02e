#!/usr/bin/env bash
# The same pins as `make setup`, so that both ways give the same numbers.
set -euo pipefail
python="$CONDA_PREFIX/bin/python"
"$python" -m pip install --quiet --requirement "$SPARSENMF_ROOT/envs/requirements.txt"
# Clones may share this environment, so each job finds the package of the workflow that started it.
echo 'import os, sys; sys.path += filter(None, [os.environ.get("SPARSENMF_PARENT")])' \
  > "$("$python" -c 'import site; print(site.getsitepackages()[0])')/sparsenmf.pth"
