"""Builds every Cython module under src/hmmc, with OpenMP where the compiler has it.

HMMC_OPENMP=0 builds without OpenMP, and HMMC_OPENMP=1 fails where it is missing.
"""

import os
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import NamedTuple

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CompileError, LinkError, OptionError, PlatformError


class Flags(NamedTuple):
    compile: list[str]
    link: list[str]


PACKAGE = Path("src/hmmc")
NATIVE = PACKAGE / "_native"
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "initializedcheck": False,
    "cdivision": True,
    "auto_pickle": False,
    "binding": False,
}
# Cython's own support code is compiled once, here, instead of into every module. It also enters
# sys.modules under the last part of its name, which must therefore be nobody else's.
RUNTIME = Extension("hmmc._native.hmmc_runtime", [f"{NATIVE.as_posix()}/hmmc_runtime.c"])
# The kernel modules that only x86-64 builds have: their flags for GCC or Clang, and for MSVC.
INSTRUCTION_SETS = {
    "avx2": (["-mavx2", "-mfma"], ["/arch:AVX2"]),
    "avx512": (["-mavx512f", "-mfma"], ["/arch:AVX512"]),
}
# Every process maps the support code, and no loop spends time in it.
MODULE_FLAGS = INSTRUCTION_SETS | {"hmmc_runtime": (["-Os"], [])}
IS_X86_64 = sysconfig.get_platform().endswith(("x86_64", "amd64"))
# Fusing a * b + c is left to the source, so that no compiler changes a result.
GCC_FLAGS = ["-O3", "-g0", "-ffp-contract=off"]
MSVC_FLAGS = ["/O2", "/fp:precise", "/utf-8"]
OPENMP_PROBE = "#include <omp.h>\nint main(void) { return omp_get_max_threads() < 1; }\n"


class BuildExtensions(build_ext):
    def build_extensions(self) -> None:
        is_msvc = self.compiler.compiler_type == "msvc"
        common, openmp = MSVC_FLAGS if is_msvc else GCC_FLAGS, self.find_openmp(is_msvc)
        for extension in self.extensions:
            own_flags = MODULE_FLAGS.get(extension.name.rpartition(".")[2], ([], []))[is_msvc]
            extension.extra_compile_args = common + openmp.compile + own_flags
            extension.extra_link_args = openmp.link
        super().build_extensions()

    def find_openmp(self, is_msvc: bool) -> Flags:
        wanted = os.environ.get("HMMC_OPENMP", "")
        if wanted not in ("", "0", "1"):
            raise OptionError(f"HMMC_OPENMP must be 0 or 1, not {wanted!r}")
        if is_msvc:
            flags = Flags(["/openmp"], [])
        elif sys.platform == "darwin":
            flags = Flags(["-Xpreprocessor", "-fopenmp"], ["-lomp"])
        else:
            # A module with no parallel loop need not load the OpenMP library.
            flags = Flags(["-fopenmp"], ["-Wl,--as-needed", "-fopenmp"])
        if wanted != "0" and self.can_build(OPENMP_PROBE, flags):
            return flags
        if wanted == "1":
            raise PlatformError("HMMC_OPENMP is 1, but the compiler cannot build with OpenMP")
        return Flags([], [])

    def can_build(self, program: str, flags: Flags) -> bool:
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, "probe.c")
            source.write_text(program)
            try:
                objects = self.compiler.compile([str(source)], folder, extra_postargs=flags.compile)
                self.compiler.link_executable(objects, "probe", folder, extra_postargs=flags.link)
            except (CompileError, LinkError):
                return False
        return True


def extension_for(source: Path) -> Extension:
    name = ".".join(source.relative_to("src").with_suffix("").parts)
    headers = [header.as_posix() for header in source.parent.glob("*.h")]
    return Extension(name, [source.as_posix()], include_dirs=[NATIVE.as_posix()], depends=headers)


def sources() -> list[Path]:
    found = sorted(PACKAGE.rglob("*.pyx"))
    return [source for source in found if IS_X86_64 or source.stem not in INSTRUCTION_SETS]


# Cython's worker processes may import this file.
if __name__ == "__main__":
    setup(
        ext_modules=cythonize(
            [RUNTIME, *map(extension_for, sources())],
            build_dir="build/cython",
            include_path=["src"],
            compiler_directives=DIRECTIVES,
            shared_utility_qualified_name=RUNTIME.name,
            nthreads=os.cpu_count(),
        ),
        cmdclass={"build_ext": BuildExtensions},
        options={"build_ext": {"parallel": os.cpu_count()}},
    )
