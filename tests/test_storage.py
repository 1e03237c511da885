"""Model files: what is refused, what a forgery can do, and what survives a failed save."""

import gzip
import os
import random
import subprocess
import sys
from contextlib import suppress

import hostile
import pytest
import safetensors.numpy
from tiny_models import RECIPES, TAGGED, WORDS, answer

import hmmc
from hmmc import storage
from hmmc.loading import model_in
from hmmc.storage import ModelFile

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files and signals")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.hmmc"


@pytest.fixture(scope="module", params=RECIPES)
def content(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("storage") / "model.hmmc"
    RECIPES[request.param]().save(path)
    return path.read_bytes()


def opened(content):
    return model_in(ModelFile.parse(bytes(content), "model.hmmc"))


def test_a_file_cut_short_is_refused_by_name(content):
    for length in [*range(12), *range(12, len(content), 97), len(content) - 1]:
        with pytest.raises(hmmc.ModelFileError, match=r"^model\.hmmc is"):
            opened(content[:length])


def test_a_flipped_bit_is_noticed_before_it_matters(content):
    """An array that decoding does not read is checked by whatever first does."""
    expected, draw = answer(opened(content)), random.Random(0).randrange
    for _ in range(100):
        damaged = bytearray(content)
        damaged[draw(len(content))] ^= 1 << draw(8)
        with suppress(hmmc.ModelFileError):
            assert answer(opened(damaged)) == expected


def test_damaged_counts_stay_damaged_in_a_copy(path):
    hmmc.Segmenter.train(WORDS).save(path)
    counts = bytes(ModelFile.open(path).array("counts.steps.counts"))
    opened(path.read_bytes().replace(counts, counts[::-1])).save(path)
    with pytest.raises(hmmc.ModelFileError, match=r"'counts\.steps\.counts' fails its checksum"):
        hmmc.load(path).update(WORDS)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_forgery_with_valid_checksums_gives_answers_or_errors(content):
    file, draw = ModelFile.parse(content, "model.hmmc"), random.Random(0).randrange
    n_refused = 0
    for _ in range(100):
        try:
            for call in hostile.decoding_calls(model_in(hostile.forged(file, draw))):
                call()
        except hmmc.Error:
            n_refused += 1
    assert 0 < n_refused < 100


@pytest.mark.parametrize(
    ("training", "user"), [({"order": 10**9}, "{}"), ({"method": "x"}, "{}"), ({}, "[" * 10**5)]
)
def test_impossible_options_and_user_words_are_refused(training, user):
    file = hmmc.Segmenter.train(WORDS)._file
    arrays = {} if training else {"user": user.encode()}
    with pytest.raises(hmmc.ModelFileError, match="is damaged"):
        model_in(file.replace({"training": file.settings["training"] | training}, arrays))


@pytest.mark.parametrize(
    "foreign",
    [b"", b"the/DET dog/NOUN\n", b"\x80\x04N.", safetensors.numpy.save({}), gzip.compress(b"text")],
)
def test_a_foreign_file_is_refused_by_name(path, foreign):
    path.write_bytes(foreign)
    with pytest.raises(hmmc.ModelFileError, match=r"model\.hmmc is not an hmmc model"):
        hmmc.load(path)


def test_a_newer_file_is_refused_by_name(path, monkeypatch):
    ModelFile.pack("parser", {}, {}).save(path)
    with pytest.raises(hmmc.ModelFileError, match=r"model\.hmmc holds an unknown kind.*parser"):
        hmmc.load(path)
    with monkeypatch.context() as patch:
        patch.setattr(storage, "FORMAT_VERSION", 2)
        hmmc.Tagger.train(TAGGED).save(path)
    with pytest.raises(hmmc.ModelFileError, match=r"model\.hmmc has format version 2.*upgrade"):
        hmmc.load(path)


def test_a_number_is_not_taken_for_a_file_descriptor():
    for call in hmmc.load, hmmc.Tagger.train(TAGGED).save:
        with pytest.raises(hmmc.InputTypeError, match="path of a file, not int"):
            call(0)


def test_a_gzipped_model_opens(content, path):
    path.write_bytes(gzip.compress(content))
    assert answer(hmmc.load(path)) == answer(opened(content))
    path.write_bytes(gzip.compress(content)[:-9])
    with pytest.raises(hmmc.ModelFileError, match=r"model\.hmmc is damaged"):
        hmmc.load(path)


def test_safetensors_reads_the_same_arrays(content):
    file = ModelFile.parse(content, "model.hmmc")
    theirs = {key: array.tobytes() for key, array in safetensors.numpy.load(content).items()}
    assert theirs == {key: bytes(file.array(key)) for key in file}


@posix_only
@pytest.mark.parametrize("handler", ["SIG_IGN", "SIG_DFL"], ids=["full disk", "kill"])
def test_a_failed_save_leaves_the_old_file_whole(path, handler):
    """Past its limit on a file's size, a process gets an error or, by default, dies."""
    hmmc.Segmenter.train(WORDS).save(path)
    before = path.read_bytes()
    code = f"""
import resource, signal, sys, hmmc
model = hmmc.load(sys.argv[1])
model.add_word("云计算")
signal.signal(signal.SIGXFSZ, signal.{handler})
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))
model.save(sys.argv[1])
"""
    result = subprocess.run([sys.executable, "-B", "-c", code, path], capture_output=True)
    assert path.read_bytes() == before
    if handler == "SIG_DFL":
        assert result.returncode < 0
    else:
        assert result.stderr.endswith(b"model.hmmc'\n")
        assert list(path.parent.iterdir()) == [path]


@posix_only
def test_saving_over_a_mapped_model_harms_no_reader(path):
    hmmc.Segmenter.train([*WORDS, [chr(0x4E00 + n) for n in range(2000)]]).save(path)
    reader = hmmc.load(path)
    assert path.stat().st_size > storage._SMALLEST_MAPPED
    expected = answer(reader)
    reader.save(path)
    hmmc.Tagger.train(TAGGED).save(path)
    assert answer(reader) == expected
    assert reader.update(WORDS).cut("我们研究生命") == ["我们", "研究", "生命"]


@posix_only
def test_saving_keeps_a_link_and_the_permissions(path, tmp_path):
    path.touch(0o600)
    (tmp_path / "link").symlink_to(path)
    hmmc.Tagger.train(TAGGED).save(tmp_path / "link")
    assert (tmp_path / "link").is_symlink()
    assert path.stat().st_mode & 0o777 == 0o600
    assert hmmc.load(path).tag(["the", "dog"]) == ["DET", "NOUN"]
    with pytest.raises(hmmc.InputError, match="not a writable file"):
        hmmc.load(path).save(tmp_path)
