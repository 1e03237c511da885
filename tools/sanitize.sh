#!/usr/bin/env bash
# Builds a copy of hmmc with AddressSanitizer and UBSan, and runs a command on it: by default the
# tests. Needs Linux, GCC, Cython and the `test` extra.
set -euo pipefail
cd "$(dirname "$0")/.."

copy=$PWD/build/sanitized
mkdir -p build
# These flags must come last, after setup.py's. Python's -fwrapv would hide signed overflows.
cat > build/sanitizing-gcc <<'SCRIPT'
#!/bin/sh
exec gcc "$@" -O1 -g1 -fno-wrapv -fsanitize=address,undefined -fno-sanitize-recover=all
SCRIPT
chmod +x build/sanitizing-gcc
CC=$PWD/build/sanitizing-gcc \
    python setup.py -q build --build-lib "$copy" --build-temp build/sanitized-objects

# An interpreter is never free of leaks at exit, so tests/test_limits.py looks for those instead.
export ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1:abort_on_error=1
export UBSAN_OPTIONS=print_stacktrace=1:abort_on_error=1
# AddressSanitizer can follow C++ exceptions, as in SciPy, only if their library is loaded with it.
LD_PRELOAD="$(gcc -print-file-name=libasan.so) $(gcc -print-file-name=libstdc++.so)"
export LD_PRELOAD PYTHONMALLOC=malloc PYTHONPATH=$copy
[ $# -gt 0 ] || set -- python -m pytest --capture=sys
exec "$@"
