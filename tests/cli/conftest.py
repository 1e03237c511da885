import os
import subprocess
import sys

import pytest

import hmmc

SENTENCES = [
    "我/r 爱/v 北京/ns 天安门/ns 。/w",
    "他/r 在/p 上海/ns 研究/v 生命/n 。/w",
    "我们/r 研究/v 历史/n 。/w",
    "他/r 爱/v 上海/ns 。/w",
]
CHUNKS = "The DT B-NP\ndog NN I-NP\nbarks VBZ B-VP\n. . O\n\nIt PRP B-NP\nruns VBZ B-VP\n. . O\n\n"


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """Corpora and models, which no test changes."""
    folder = tmp_path_factory.mktemp("cli")
    (folder / "news.txt").write_text("\n".join(SENTENCES * 5), encoding="utf-8")
    (folder / "chunks.txt").write_text(CHUNKS * 5, encoding="utf-8")
    hmmc.Segmenter.train(hmmc.read_corpus(folder / "news.txt")).save(folder / "words.hmmc")
    return folder


@pytest.fixture(scope="session")
def start(folder):
    """Starts the command in `folder`, with pipes for its streams unless others are given."""
    package_root = os.path.dirname(os.path.dirname(os.path.abspath(hmmc.__file__)))

    def start(line, *paths, env=(), **streams):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(
            [sys.executable, "-W", "error", "-m", "hmmc", *line.split(), *paths],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": package_root} | dict(env),
            **pipes | streams,
        )

    return start


@pytest.fixture(scope="session")
def finish(start):
    def finish(line, *paths, input="", **options):
        with start(line, *paths, **options) as process:
            content = input.encode() if isinstance(input, str) else input
            output, errors = process.communicate(content, timeout=60)
        return process.returncode, (output or b"").decode(), errors.decode()

    return finish


@pytest.fixture(scope="session")
def output_of(finish):
    """The output of a command that must succeed in silence."""

    def output_of(*arguments, **options):
        status, output, errors = finish(*arguments, **options)
        assert (status, errors) == (0, "")
        return output

    return output_of


@pytest.fixture(scope="session")
def error_of(finish):
    """The message of a command that must fail in one line."""

    def error_of(*arguments, **options):
        status, _, errors = finish(*arguments, **options)
        assert status in (1, 2)
        assert errors.startswith("hmmc")
        assert len(errors.splitlines()) == 1
        return errors

    return error_of
