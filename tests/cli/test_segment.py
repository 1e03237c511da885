import gzip
import os
import select
import signal
import sys

import pytest

SEGMENT = "segment -m words.hmmc"
TEXT, WORDS = "我爱北京天安门。\n", "我 爱 北京 天安门 。\n"
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and terminals")


def read_soon(descriptor):
    assert select.select([descriptor], [], [], 30)[0], "no answer came"
    return os.read(descriptor, 4096).decode()


def test_each_input_line_gives_one_output_line(output_of):
    text = "\ufeff我爱北京\r\n\n \t\n 他\u2028在\x0c上海 \n研究历史"
    assert output_of(SEGMENT, input=text) == "我 爱 北京\n\n\n他 在 上海\n研究 历史\n"
    assert output_of(SEGMENT, input="") == ""


def test_files_and_standard_input_are_read_in_order(output_of, tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress("研究历史".encode("gbk")))
    (tmp_path / "b.txt").write_bytes("他爱上海\n".encode("gbk"))
    paths = (tmp_path / "a.gz", "-", tmp_path / "b.txt")
    output = output_of(f"{SEGMENT} -s ／ --encoding gbk", *paths, input="我爱\n".encode("gbk"))
    assert output == "研究／历史\n我／爱\n他／爱／上海\n"


def test_long_input_is_whole_on_any_number_of_threads(output_of):
    for n_threads in (1, 3):
        assert output_of(f"{SEGMENT} --threads {n_threads}", input=TEXT * 50_000) == WORDS * 50_000


def test_the_locale_has_no_say(output_of):
    env = {
        "LC_ALL": "C",
        "PYTHONUTF8": "0",
        "PYTHONCOERCECLOCALE": "0",
        "PYTHONIOENCODING": "ascii",
    }
    assert output_of(f"{SEGMENT} -s ／", input=TEXT, env=env) == WORDS.replace(" ", "／")


def test_dictionary_words_are_kept_whole(output_of, error_of, tmp_path):
    path = tmp_path / "user.txt"
    path.write_text("北京天安门 5 ns\n", encoding="gbk")
    assert "--dictionary-encoding gb18030" in error_of(f"{SEGMENT} --dictionary", path)
    line = f"{SEGMENT} --dictionary-encoding gbk --dictionary"
    assert output_of(line, path, input=TEXT) == "我 爱 北京天安门 。\n"


def test_a_wrong_encoding_names_the_line_and_the_remedy(error_of):
    message = error_of(SEGMENT, input=b"ok\n" + TEXT.encode("gbk"))
    assert "standard input, line 2" in message
    assert "--encoding gb18030" in message


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("segment -m absent.hmmc", "absent.hmmc: No such file"),
        ("segment -m news.txt", "news.txt"),
        (f"{SEGMENT} absent.txt", "absent.txt: No such file"),
        (f"{SEGMENT} --threads 0", "positive"),
        (f"{SEGMENT} --encoding klingon", "klingon"),
        (f"{SEGMENT} --separator=", "empty"),
    ],
)
def test_a_mistake_gets_one_line(error_of, line, message):
    assert message in error_of(line)


@posix_only
def test_a_closed_standard_input_gets_one_line(error_of):
    assert "Bad file descriptor" in error_of(SEGMENT, preexec_fn=lambda: os.close(0))


def test_appending_to_the_input_is_refused(error_of, tmp_path):
    path = tmp_path / "text.txt"
    path.write_text(TEXT, encoding="utf-8")
    with path.open("ab") as stream:
        assert "also the output" in error_of(SEGMENT, path, stdout=stream)
    assert path.read_text(encoding="utf-8") == TEXT


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="no device is always full here")
def test_a_full_disk_is_reported(error_of):
    with open("/dev/full", "wb") as stream:
        assert "No space left" in error_of(SEGMENT, input=TEXT, stdout=stream)


@posix_only
def test_a_slow_pipe_is_answered_at_once_and_ctrl_c_is_quiet(start):
    with start(SEGMENT) as process:
        for text, words in (("\n", "\n"), (TEXT, WORDS)):
            os.write(process.stdin.fileno(), text.encode())
            assert read_soon(process.stdout.fileno()) == words
        process.send_signal(signal.SIGINT)
        assert (process.wait(30), process.stderr.read()) == (130, b"")


@posix_only
def test_a_terminal_is_answered_at_once_and_one_ctrl_d_ends_it(start):
    keyboard, terminal = os.openpty()
    with start(SEGMENT, stdin=terminal) as process:
        os.write(keyboard, TEXT.encode())
        assert read_soon(process.stdout.fileno()) == WORDS
        os.write(keyboard, b"\x04")
        assert process.wait(30) == 0
    os.close(keyboard)
    os.close(terminal)


@posix_only
def test_long_work_shows_progress_on_a_terminal(start):
    import termios

    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    with start(SEGMENT, stderr=terminal) as process:
        for _ in range(300):
            os.write(process.stdin.fileno(), TEXT.encode())
            if select.select([screen], [], [], 0.1)[0]:
                break
        assert "standard input" in read_soon(screen)
        process.communicate()
    os.close(screen)
    os.close(terminal)


@posix_only
def test_a_closed_pipe_ends_it_quietly(start):
    with start(SEGMENT) as process:
        process.stdout.close()
        os.write(process.stdin.fileno(), TEXT.encode())
        assert (process.wait(30), process.stderr.read()) == (141, b"")
