#!/usr/bin/env bash
# Builds and tests the last commit for every platform that one x86-64 Debian machine can reach.
#
#     tools/check_platforms.sh [CHECK...]        by default all of CHECKS, in order
#
# Needs uv, micromamba, Python 3.11 to 3.13, and Debian's ccache clang gcc-aarch64-linux-gnu
# gcc-mingw-w64-x86-64-win32 libomp-dev musl-tools qemu-user. Set WORK to a folder outside the
# checkout to keep the downloads and wheels between runs.
set -euo pipefail

CHECKS=(configuration warnings wheels git_url old_cpu read_only aarch64 no_openmp)
read -ra PYTHONS <<< "${PYTHONS:-3.11 3.12 3.13}"
MAX_WHEEL_BYTES=10000000

checkout=$(cd "$(dirname "$0")/.." && pwd)
work=${WORK:-$(mktemp -d)}
tools=$work/tools/bin
unset PYTHONPATH
export CC="ccache gcc" CCACHE_NOHASHDIR=1 CPPFLAGS="-Wall -Werror" HMMC_OPENMP=1
export PATH=$tools:$PATH

check_configuration() {
    cd "$work/checkout"
    for platform in linux:x86_64,aarch64 macos:x86_64,arm64 windows:AMD64; do
        cibuildwheel --print-build-identifiers --platform "${platform%:*}" --archs "${platform#*:}"
    done
    conda_install actionlint actionlint shellcheck
    PATH=$work/actionlint/bin:$PATH actionlint
}

check_warnings() {
    conda_install windows --platform win-64 --no-deps python=3.11
    cd "$work/source"
    python setup.py -q --version  # writes the C
    local linux windows=$work/windows/include
    linux=$(python -c "import sysconfig; print(sysconfig.get_path('include'))")
    for openmp in -fopenmp -fno-openmp; do
        compile_all gcc "$openmp" -isystem "$linux"
        # MSVC has none of GNU's extensions, and no arrays of variable length.
        compile_all clang "$openmp" -isystem "$linux" -Wgnu -Wpointer-arith -Wvla
        compile_all musl-gcc "$openmp" -isystem "$linux"
        compile_all x86_64-w64-mingw32-gcc "$openmp" -isystem "$windows" -DMS_WIN64
    done
    # MSVC stops at OpenMP 2.0.
    ! grep -rE 'pragma omp.*(atomic \w|cancel|collapse|reduction\((min|max)|simd|task)' build/cython src
}

check_wheels() {
    for version in "${PYTHONS[@]}"; do
        rm -rf "$work/dist/$version"
        uv build -q --wheel --python "$version" -o "$work/dist/$version" "$work"/dist/*.tar.gz
        auditwheel repair -w "$work/dist/$version/repaired" "$work/dist/$version"/*.whl
        wheel=$(echo "$work/dist/$version"/repaired/*.whl)
        wc -c "$wheel"
        [ "$(wc -c < "$wheel")" -le $MAX_WHEEL_BYTES ]
        install_and_test "wheel-$version" "$version" "$wheel"
    done
}

check_git_url() {
    for version in "${PYTHONS[@]}"; do
        install_and_test "git-$version" "$version" "git+file://$work/checkout"
    done
}

# Needs check_wheels. Nehalem has no AVX; Haswell has AVX2, but no AVX-512.
check_old_cpu() {
    local python=$work/wheel-${PYTHONS[0]}/bin/python
    for cpu in Nehalem:baseline Haswell:avx2; do
        emulated=(qemu-x86_64 -cpu "${cpu%:*}" "$python")
        same_words "${emulated[@]}"
        "${emulated[@]}" -c "
from hmmc import lattice
from hmmc._native.kernels import cpu
assert cpu.instruction_set == '${cpu#*:}', cpu.instruction_set
assert lattice.viterbi([0, 0], [[0, 0], [0, 0]], [[0, 1], [2, 0]])[1].tolist() == [1, 0]"
    done
}

# Needs check_wheels. The mounts change only in a namespace that ends with the command.
check_read_only() {
    uv venv -q --clear --python "${PYTHONS[0]}" "$work/bare"
    uv pip install -q --python "$work/bare" --no-deps "$work/dist/${PYTHONS[0]}"/repaired/*.whl
    cd "$work/bare"
    output=$(unshare --map-root-user --mount sh -ec '
        for folder in "$PWD" "$HOME" /tmp; do
            mount --rbind "$folder" "$folder" && mount -o remount,bind,ro "$folder"
        done
        cd "$PWD" && test ! -w .
        export PYTHONWARNINGS=error
        echo 我们在北京 | bin/hmmc segment
        bin/python -c "import hmmc; print(*hmmc.pos(\"北京\"), hmmc.entities(\"我们在北京\")[0].text)"
    ' 2>&1) || true
    diff <(echo "$output") <(printf '%s\n' "我们 在 北京" "('北京', 'PROPN') 北京")
}

check_aarch64() {
    conda_install aarch64 --platform linux-aarch64 python=3.11
    local root=$work/aarch64 packages=$work/aarch64/lib/python3.11/site-packages
    uv pip install -q --python-version 3.11 --python-platform aarch64-manylinux_2_28 \
        --target "$packages" hypothesis numpy pytest regex scipy tqdm
    # With -0, sys.executable is this script, so that a test's subprocess is emulated too.
    cat > "$root/bin/emulated" <<SCRIPT
#!/bin/sh
exec qemu-aarch64 -cpu cortex-a53 -L /usr/aarch64-linux-gnu -0 "\$0" "$root/bin/python3.11" "\$@"
SCRIPT
    chmod +x "$root/bin/emulated"
    cd "$work/source"
    rm -rf "$packages/hmmc"
    export CC="ccache aarch64-linux-gnu-gcc" CPPFLAGS="$CPPFLAGS -I$root/include/python3.11"
    export _PYTHON_HOST_PLATFORM=linux-aarch64 SETUPTOOLS_EXT_SUFFIX=.so
    HMMC_OPENMP=0 python setup.py -q build --build-lib build/serial --build-temp build/serial
    python setup.py -q build --build-lib "$packages"
    unset _PYTHON_HOST_PLATFORM
    same_words "$root/bin/emulated"
    # qemu ignores a limit on address space.
    run_tests "$root/bin/emulated" tests/kernels tests/segmenter -k "not running_out_of_memory"
}

# As on macOS, with the tests that cibuildwheel runs.
check_no_openmp() {
    CC="ccache clang" HMMC_OPENMP=0 install_and_test no-openmp "${PYTHONS[0]}" "$work"/dist/*.tar.gz \
        tests/{capi,kernels,segmenter,tagger,test_deployment.py}
}

conda_install() {  # FOLDER PACKAGE...
    [ -d "$work/$1" ] || micromamba create -q -y -c conda-forge -p "$work/$1" "${@:2}"
}

compile_all() {  # COMPILER FLAG...
    echo "$1 $2"
    find build/cython -name '*.c' | while read -r source; do
        case $source in
            */avx2.c) own=(-mavx2 -mfma) ;;
            */avx512.c) own=(-mavx512f -mfma) ;;
            */tagging/decoder.c) own=(-DCYTHON_CLINE_IN_TRACEBACK_RUNTIME=1) ;;
            *) own=() ;;
        esac
        ccache "$@" -O1 -Wall -Wextra -Werror "${own[@]}" -Isrc/hmmc/_native \
            -c "$source" -o "$work/unused.o"
    done
}

install_and_test() {  # NAME PYTHON_VERSION PACKAGE TEST...
    uv venv -q --clear --python "$2" "$work/$1"
    uv pip install -q --python "$work/$1" --refresh-package hmmc "hmmc[test] @ $3"
    same_words "$work/$1/bin/python"
    run_tests "$work/$1/bin/python" "${@:4}"
}

run_tests() (  # PYTHON PYTEST_ARGUMENT...
    unset CC CPPFLAGS
    cd "$work/source"
    "$1" -m pytest -q "${@:2}"
)

# Every build of a commit must cut this text as its first did.
same_words() {  # PYTHON...
    words=$(
        grep -rhIP '(*UTF8)\p{Han}' "$work"/checkout/{docs,tests} | sort | "$@" -m hmmc segment
    )
    [ -e "$work/words" ] || echo "$words" > "$work/words"
    cmp "$work/words" <<< "$words"
    echo "The same $(wc -w <<< "$words") words"
}

# Leaves the sdist in dist/ and its files in source/.
prepare() {
    uv venv -q --allow-existing --python 3.11 "$work/tools"
    uv pip install -q --python "$work/tools" auditwheel cibuildwheel Cython patchelf setuptools
    rm -rf "$work"/{checkout,dist,prepared,source,words}
    git clone -q "$checkout" "$work/checkout"
    uv build -q --sdist -o "$work/dist" "$work/checkout"
    mkdir "$work/source"
    tar -xf "$work"/dist/*.tar.gz --strip-components 1 -C "$work/source"
    echo "$commit" > "$work/prepared"
}

commit=$(git -C "$checkout" rev-parse HEAD)
grep -qs "$commit" "$work/prepared" || prepare
[ $# -gt 0 ] || set -- "${CHECKS[@]}"
for check in "$@"; do
    echo "== $check"
    ("check_$check")
done
echo "Passed: $*"
