"""Builds every module in src/hmmc/_native, with OpenMP where the compiler has it."""

import os
import sysconfig
import tempfile
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CompileError, LinkError

NATIVE = Path("src/hmmc/_native")
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "initializedcheck": False,
    "cdivision": True,
    "auto_pickle": False,
}
# The kernel modules that only x86-64 builds have: their flags for GCC or Clang, and for MSVC.
INSTRUCTION_SETS = {
    "avx2": (["-mavx2", "-mfma"], ["/arch:AVX2"]),
    "avx512": (["-mavx512f", "-mfma"], ["/arch:AVX512"]),
}
IS_X86_64 = sysconfig.get_platform().endswith(("x86_64", "amd64"))
OPENMP_PROBE = "#include <omp.h>\nint main(void) { return omp_get_max_threads() < 1; }\n"


class BuildExtensions(build_ext):
    def build_extensions(self) -> None:
        is_msvc = self.compiler.compiler_type == "msvc"
        if is_msvc:
            compile_flags, link_flags = ["/O2", "/openmp"], []
        else:
            link_flags = ["-fopenmp"] if self.has_openmp() else []
            # Fusing a * b + c is left to the source, so that no compiler changes a result.
            compile_flags = ["-O3", "-g0", "-ffp-contract=off", *link_flags]
        for extension in self.extensions:
            cpu_flags = INSTRUCTION_SETS.get(extension.name.rpartition(".")[2], ([], []))[is_msvc]
            extension.extra_compile_args = compile_flags + cpu_flags
            extension.extra_link_args = link_flags
        super().build_extensions()

    def has_openmp(self) -> bool:
        if os.environ.get("HMMC_OPENMP") == "0":
            return False
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, "probe.c")
            source.write_text(OPENMP_PROBE)
            try:
                objects = self.compiler.compile([str(source)], folder, extra_postargs=["-fopenmp"])
                self.compiler.link_executable(objects, "probe", folder, extra_postargs=["-fopenmp"])
            except (CompileError, LinkError):
                return False
        return True


def extension_for(source: Path) -> Extension:
    name = ".".join(source.relative_to("src").with_suffix("").parts)
    headers = [header.as_posix() for header in source.parent.glob("*.h")]
    return Extension(name, [source.as_posix()], include_dirs=[NATIVE.as_posix()], depends=headers)


def sources() -> list[Path]:
    found = sorted(NATIVE.rglob("*.pyx"))
    return [source for source in found if IS_X86_64 or source.stem not in INSTRUCTION_SETS]


setup(
    ext_modules=cythonize(
        [extension_for(source) for source in sources()],
        build_dir="build/cython",
        include_path=["src"],
        compiler_directives=DIRECTIVES,
    ),
    cmdclass={"build_ext": BuildExtensions},
    options={"build_ext": {"parallel": os.cpu_count()}},
)
