#!/usr/bin/env bash
# pip_route.sh [CMAKE_OPTION...]: makes an sdist, makes a wheel from that, installs the wheel in a
# new environment and computes forces, all outside the checkout. It needs PyPI.
# ccache serves it from the openmp preset's build, if that had the same options and both run with
# CCACHE_BASEDIR set to the checkout.
set -euo pipefail
checkout=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
source=$(mktemp -d)
trap 'rm -rf "$work" "$source"' EXIT
cd "$work"
unset PYTHONPATH
export INFALL_BACKEND=openmp CMAKE_ARGS="$*" PIP_DISABLE_PIP_VERSION_CHECK=1
if [[ ${CCACHE_BASEDIR:-} ]]; then
  export CCACHE_BASEDIR=$source
fi

python3 -m venv env
env/bin/pip install --quiet build
env/bin/python -m build --sdist --outdir . "$checkout"
tar -xf infall-*.tar.gz --strip-components 1 -C "$source"
env/bin/pip wheel --quiet --no-deps "$source"
rm -rf "$source"
env/bin/pip install --quiet --no-compile infall-*.whl

env/bin/python "$checkout/examples/cluster.py"
printf '1 %s 0 0\n' 0 1 10 >line.txt
env/bin/infall forces line.txt --columns m,x,y,z -o forces.npy
env/bin/python - <<'END'
import importlib.resources

import numpy as np

import infall

expected = [-1.1, -10 / 9, -19 / 90]
found = infall.forces([[0, 0, 0], [1, 0, 0], [10, 0, 0]], [1, 1, 1]).potentials
np.testing.assert_allclose([found, np.load("forces.npy")[:, 3]], [expected] * 2, rtol=1e-6)
assert (importlib.resources.files("infall") / "py.typed").is_file()
print("The wheel works.")
END
