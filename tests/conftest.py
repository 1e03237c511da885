import signal
from pathlib import Path

import pytest
from hypothesis import settings

from hmmc._native.kernels import cpu

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# A job in the background inherits an ignored SIGINT, and the tests of Ctrl-C would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def data():
    """The folder of public corpora, which sits beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public corpora are not here")
    return folder


@pytest.fixture(params=cpu.supported())
def instruction_set(request, monkeypatch):
    """Runs a test on the kernels of each instruction set that this CPU has."""
    monkeypatch.setattr(cpu, "table", cpu.load(request.param))


@pytest.fixture
def content_of(tmp_path):
    """The bytes of a model's file."""

    def content_of(model):
        model.save(tmp_path / "content.hmmc")
        return (tmp_path / "content.hmmc").read_bytes()

    return content_of
