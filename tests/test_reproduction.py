import os
import pickle
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from jupyter_client.manager import start_new_kernel
from PIL import Image

import bc_utils
import binary_classification as bc
from bc_core.files import write_files
from bc_core.lazy import tf

SETS = [f"{data}_{part}" for data in ("linear", "non_linear") for part in ("train", "test")]
# Importing the product here may have set TensorFlow's variables; a user's shell has none.
ENV = {name: value for name, value in os.environ.items() if not name.startswith("TF_")}
ENV["PYTHONPATH"] = str(Path(bc.__file__).parent)


def python(*arguments, **keywords):
    command = [sys.executable, *arguments]
    return subprocess.run(command, env=ENV, capture_output=True, text=True, timeout=200, **keywords)


def run(*options, **keywords):
    return python(bc.__file__, *options, **keywords)


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


@pytest.fixture(scope="module")
def full_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("full")
    return run(cwd=folder), folder / "output"


def test_the_full_run_gives_the_published_costs(full_run):
    text = (full_run[1] / "results.txt").read_text()
    rows = [
        re.fullmatch(r"(.+)> J_train: (\S+), J_test: (\S+)", line) for line in text.splitlines()
    ]
    costs = {row[1]: (float(row[2]), float(row[3])) for row in rows}
    assert list(costs) == [
        f"{model} - {data} data"
        for data in ("linear", "non-linear")
        for model in ("Logistic Regression", "NN Classification")
    ]
    linear, linear_network, circle, circle_network = costs.values()
    assert linear == pytest.approx((0.20938264, 0.24339212), abs=1e-4)
    assert circle == pytest.approx((0.5892237, 0.5800235), abs=1e-4)
    # The middle 95% of 200 starts in an independent implementation.
    assert 0.1959 < linear_network[0] < 0.2088 and 0.2403 < linear_network[1] < 0.2485
    assert 0.0015 < circle_network[0] < 0.0187 and 0.046 < circle_network[1] < 0.145


def test_the_full_run_logs_in_order_and_keeps_stderr_empty(full_run):
    result, _ = full_run
    assert (result.returncode, result.stderr) == (0, "")
    epochs = re.findall(r"^i: (\d+), J_train: \d\.\d{4}$", result.stdout, re.MULTILINE)
    assert list(map(int, epochs)) == list(range(0, 20_000, 1000)) * 4
    assert "published" in result.stdout and "0.12141" in result.stdout


def test_the_full_run_writes_every_figure_and_the_all_blue_one_is_blue(full_run):
    names = {f"data_{name}" for name in SETS} | {"summary"}
    names |= {f"{model}_db_{name}" for model in ("lr", "nn") for name in SETS[::2]}
    names |= {f"cost_{n}" for n in ("cross_entropy", "mean_square_error", "gradient_descent")}
    expected = {f"{name}.png" for name in names} | {"cost_comparison.png", "results.txt"}
    assert set(contents(full_run[1])) == expected
    image = np.asarray(Image.open(full_run[1] / "lr_db_non_linear_train.png").convert("RGB"))
    assert (image == (0x68, 0x75, 0xFF)).all(axis=2).mean() > 0.4
    assert not (image == (0xFF, 0x68, 0x68)).all(axis=2).any()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--epochs", "-1"], "--epochs: must be a whole number"),
        (["--learning-rate", "nan"], "--learning-rate: must be a number"),
        (["--samples", "0"], "--samples"),
        (["--output", "output/results.txt/below"], "cannot write to"),
        (["--learning-rate", "1e30"], "diverged at epoch"),
    ],
)
def test_a_failed_run_says_why_and_keeps_earlier_files(options, message):
    write_files({Path("output/results.txt"): b"earlier"})
    result = run(*options)
    assert result.returncode != 0
    assert message in result.stderr and result.stderr.count("\n") == 1
    assert contents("output") == {"results.txt": b"earlier"}


@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
def test_ctrl_c_ends_a_long_run_quietly():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "env": ENV}
    pipes["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # as in a terminal
    command = [sys.executable, bc.__file__, "--epochs", "100000000"]
    with subprocess.Popen(command, start_new_session=True, **pipes) as p:
        next(line for line in p.stdout if line.startswith("i: 1000,"))
        os.killpg(p.pid, signal.SIGINT)
        assert (p.communicate(timeout=60)[1], p.returncode) == ("interrupted\n", 130)
    assert not Path("output").exists()


def test_a_failed_write_keeps_the_whole_earlier_set():
    write_files({Path("out/a"): b"earlier"})
    with pytest.raises(OSError):
        write_files({Path("out/a"): b"later", Path("out/a/b"): b"later"})
    assert contents("out") == {"a": b"earlier"}


def test_the_articles_functions(capsys):
    data = [*bc_utils.load_article_data("linear_train"), *bc_utils.load_article_data("linear_test")]
    costs = bc.logistic_regression_2D(*data, 0.1, 20_000, "lr.png")
    assert costs == pytest.approx((0.20938, 0.24339), abs=1e-4)
    one_step = bc.train(*data[:2], hidden=(), num_epochs=1).cost(*data[:2])
    assert capsys.readouterr().out.startswith(f"i: 0, J_train: {one_step:.4f}\ni: 1000, ")
    assert max(bc.nn_binary_classification_2D(*data, 0.1, 2000, "nn.png")) < 0.26
    assert set(contents("output")) == {"lr.png", "nn.png"}


POINTS = bc_utils.load_article_data("non_linear_train") * 2


def test_the_graphs_have_the_articles_names():
    def variables(classify):
        nodes = classify(*POINTS, 0.1, 0, "plot").model.graph_def.node
        assert {"X", "Y", "GradientDescent"} <= {node.name for node in nodes}
        return " ".join(node.name for node in nodes if node.op == "VarHandleOp")

    assert variables(bc.logistic_regression_2D) == "W b"
    assert variables(bc.nn_binary_classification_2D) == "W_1 b_1 W_2 b_2 W_3 b_3"


@pytest.mark.parametrize(("compiled", "fewest", "most"), [(True, 50, 500), (False, 3000, 3200)])
def test_the_loop_is_compiled_unless_that_is_declined(monkeypatch, compiled, fewest, most):
    calls, plain = [], tf.Session.run
    monkeypatch.setattr(tf.Session, "run", lambda *a, **k: calls.append(1) or plain(*a, **k))
    bc.logistic_regression_2D(*POINTS, 0.1, 3000, "plot", compiled=compiled)
    assert fewest < len(calls) < most


def test_the_returned_pair_can_be_pickled():
    costs = bc.nn_binary_classification_2D(*POINTS, 0.1, 0, "plot")
    expected = costs.model.predict_proba(POINTS[0])
    copy = pickle.loads(pickle.dumps(costs))
    assert copy == costs and np.array_equal(copy.model.predict_proba(POINTS[0]), expected)


def test_the_articles_function_reports_a_dead_layer():
    with pytest.warns(RuntimeWarning, match="Mine predicts one class.*hidden layer . is dead"):
        bc.nn_binary_classification_2D(*POINTS, 50, 300, "plot", title="Mine")


def test_the_summary_shows_each_models_own_boundary_and_curve():
    costs, sets = bc.logistic_regression_2D(*POINTS, 1, 50, "plot"), bc_utils.data_sets(None, 0)
    shown = bc_utils.experiment("non_linear", "logistic", costs, sets)
    [(W, b)] = costs.model.weights
    assert shown.grid.values[0, -1] == pytest.approx(1 / (1 + np.exp(-([1.1, -0.1] @ W + b)[0])))
    assert "accuracy 72.3% train, 73.3% test" in shown.heading
    [curve] = bc_utils.summary_figure({("non_linear", "logistic"): shown}).axes[-1].lines
    assert tuple(curve.get_xydata()[-1]) == (50, costs[0])


def test_the_same_seed_gives_the_same_files_and_the_script_ends_normally_under_tools():
    options = [bc.__file__, "--samples", "40", "--seed", "3", "--epochs", "30", "--output"]
    loud = python("-m", "cProfile", *options, "a").stdout
    quiet = python("-m", "pdb", "-c", "continue", *options, "b", "--quiet", input="quit\n").stdout
    assert "function calls" in loud.split("Wrote 14 files")[1]
    assert "program finished" in quiet.split("Wrote 14 files")[1]
    assert contents("a") == contents("b")
    assert "i: 0," in loud and "i: 0," not in quiet
    assert "published" not in loud.split("Wrote 14 files")[0]


def test_the_script_takes_its_options_and_leaves_signals_and_streams_as_they_were():
    result = python("-c", """
import runpy, signal, sys
state = lambda: (signal.getsignal(signal.SIGINT), sys.stdout, sys.stderr)
before = state()
runpy.run_module("binary_classification", run_name="__main__")
print(state() == before, "keras" in sys.modules)
""", "--hidden", "5,5", "--no-compile", "--epochs", "50")  # fmt: skip
    assert result.stdout.endswith("Wrote 14 files to output\nTrue False\n")
    assert "published" not in result.stdout
    expected = bc.train(*bc_utils.load_article_data("linear_train"), hidden=(5, 5), num_epochs=50)
    line = Path("output/results.txt").read_text().splitlines()[1]
    cost = float(re.search("J_train: (.+),", line)[1])
    assert cost == pytest.approx(expected.history[50], abs=1e-6)


@pytest.mark.skipif(os.name != "posix", reason="opens a pseudo-terminal")
def test_a_terminals_output_is_not_replaced():
    script = (
        "import sys, bc_core.command as c; c.run(lambda: sys.exit(sys.stdout is sys.__stdout__))"
    )
    screen, terminal = os.openpty()
    folder = Path(bc.__file__).parent
    statuses = [
        subprocess.run([sys.executable, "-c", script], stdout=output, cwd=folder).returncode
        for output in (terminal, subprocess.PIPE)
    ]
    os.close(screen), os.close(terminal)
    assert statuses == [True, False]


CALLER = """
import random, sys, matplotlib, numpy as np, tensorflow as tf
matplotlib.use("svg")
def state():
    graph = tf.compat.v1.get_default_graph()
    return (tf.executing_eagerly(), graph, graph.get_operations(), random.getstate(),
            np.random.get_state()[1].tolist(), matplotlib.get_backend(), dict(matplotlib.rcParams))
before = state()
import bc_utils, binary_classification as bc
X, Y = bc_utils.generate_linear_data(20)
bc.logistic_regression_2D(X, Y, X, Y, 0.1, 5, "plot.png")
assert state() == before and "bc_lab" not in sys.modules
assert (tf.constant(2) * 3).numpy() == 6
"""


def test_a_notebook_keeps_its_state_shows_the_pictures_and_outlives_percent_run():
    manager, client = start_new_kernel(env=ENV)
    shown = []
    try:
        for code in (CALLER, f'%run "{bc.__file__}" --epochs 20', "assert HIDDEN == (10, 10)"):
            reply = client.execute_interactive(code, timeout=200, output_hook=shown.append)
            assert reply["content"]["status"] == "ok"
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    contents = [message["content"] for message in shown]
    assert sum("image/png" in each.get("data", {}) for each in contents) == 1 + 13
    assert "".join(each.get("text", "") for each in contents).count("i: 0, J_train") == 1 + 4
