"""The command in pipes, under limits and when interrupted."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import EXAMPLE, ROOT, SAVED, write

from bc_core.lazy import load_tensorflow

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses bash and /proc")
LAB = f"'{sys.executable}' -m bc_lab"
PREDICT = f"{LAB} predict '{SAVED}' '{EXAMPLE}'"
FIT = f"{LAB} fit xor --samples 100 --l2 1 --epochs 50"
ENV = os.environ | {"PYTHONPATH": str(ROOT)}


def shell(line):
    return subprocess.run(
        ["bash", "-c", line], capture_output=True, text=True, env=ENV, timeout=200
    )


def assert_one_line(result, words):
    assert result.returncode and words in result.stderr and result.stderr.count("\n") == 1


def test_a_write_that_fails_half_way_is_an_error():
    assert_one_line(shell(f"ulimit -f 5; PYTHONUNBUFFERED=1 {PREDICT} > part.csv"), "too large")
    assert_one_line(shell(f"ulimit -f 5; {PREDICT} --output part.csv"), "part.csv")


def test_dev_stdout_is_appended_to():
    write("earlier\n", "log.txt")
    shell(f"{PREDICT} --output /dev/stdout >> log.txt")
    lines = Path("log.txt").read_text().splitlines()
    assert (lines[0], len(lines)) == ("earlier", 402)


def test_files_are_written_without_keras_and_though_the_reader_has_left():
    write("raise SystemExit('Keras was imported')", "keras.py")
    assert load_tensorflow() and "keras" in sys.modules  # as it is outside the command
    result = shell(f"set -o pipefail; {FIT} | head -1")
    assert (result.returncode, result.stderr) == (0, "")
    assert Path("output/xor/report.html").exists()


def test_closed_streams():
    assert_one_line(shell(f"{PREDICT} >&-"), "standard output is closed")
    assert len(shell(f"{PREDICT} 2>&-").stdout.splitlines()) == 401  # and no note on its gaps


def test_an_endless_model_is_refused():
    assert_one_line(shell(f"{LAB} predict /dev/zero '{EXAMPLE}'"), "no model")


def test_ctrl_c_during_the_first_imports():
    write(
        "import os, signal, time; os.kill(os.getpid(), signal.SIGINT); time.sleep(60)", "numpy.py"
    )
    result = shell(f"PYTHONPATH=.:$PYTHONPATH {FIT}")
    assert (result.returncode, result.stderr) == (130, "interrupted\n")


def test_a_killed_drawing_process():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "env": ENV}
    with subprocess.Popen(["bash", "-c", f"exec {FIT}"], **pipes) as process:
        process.stdout.readline()
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        os.kill(int(children[-1]), signal.SIGKILL)
        errors = process.communicate(timeout=200)[1]
    assert (
        process.returncode == 1
        and errors.startswith("error: the drawing")
        and errors.count("\n") == 1
    )


def test_an_error_stands_alone_when_processes_are_spawned():
    start = "import multiprocessing as m; m.set_start_method('spawn'); import bc_lab.__main__ as b"
    assert_one_line(
        shell(f"'{sys.executable}' -c \"{start}; b.command()\" fit absent.csv"), "absent"
    )


def test_only_the_cores_that_may_be_used_count():
    count = f"'{sys.executable}' -c 'from bc_core.threads import CORES; print(CORES)'"
    assert shell(f"taskset -c {min(os.sched_getaffinity(0))} {count}").stdout == "1\n"


def test_only_the_console_program_exits_quickly():
    goodbye = f"'{sys.executable}' -c \"import atexit, runpy; atexit.register(print, 'goodbye'); "
    arguments = f"\" predict '{SAVED}' '{EXAMPLE}' --output p.csv"
    module = shell(f"{goodbye}runpy.run_module('bc_lab', run_name='__main__'){arguments}")
    program = shell(f"{goodbye}import bc_lab.__main__ as lab; lab.command(){arguments}")
    assert (module.stdout, program.stdout, program.returncode) == ("goodbye\n", "", 0)


def test_the_lab_does_without_the_script():
    write("raise SystemExit('the script was imported')", "binary_classification.py")
    assert not shell(f"'{sys.executable}' -c 'import bc_lab.cli, bc_lab.api'").returncode
