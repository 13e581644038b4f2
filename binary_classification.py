"""Carl Fredriksson's "Binary Classification" on today's TensorFlow.

Logistic regression and a small ReLU network, trained by full-batch gradient descent in a
tf.compat.v1 graph. From top to bottom: the model, the graph, train(), the article's four
experiments, and the command that runs them.
"""

from __future__ import annotations

import functools
import itertools
import os
import queue
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

import bc_command
import bc_costs
import bc_utils
from bc_command import InputError, Range
from bc_utils import Data

Tensor = Any  # a TensorFlow tensor or a NumPy array
Weights = list[tuple[np.ndarray, np.ndarray]]  # per layer: W (inputs, outputs) and b (outputs,)

# The article's settings.
HIDDEN = (10, 10)
LEARNING_RATE = 0.1
NUM_EPOCHS = 20_000
NUM_DATA_POINTS = 300

EPOCHS = Range(int, 0, 1_000_000_000)
LEARNING_RATES = Range(float, 1e-30, 3e38)  # float32 holds little more
PENALTIES = Range(float, 0, 1e12)
SEEDS = Range(int, 0, 2**64)
UNITS = Range(int, 1, 2048)
LAYERS = Range(int, 0, 16)

SMOOTH = 1 / 6  # a pace for train() at which learning curves look smooth
ADVICE = "Try another seed, a lower learning rate or more epochs."
CORES = min(os.cpu_count() or 1, 16)

# Under their names in tf.nn.
ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "relu": lambda Z: np.maximum(Z, 0),
    "tanh": np.tanh,
    "sigmoid": bc_costs.sigmoid,
}


class DivergenceError(InputError):
    """The weights or the cost overflowed."""


# The model.


def forward(layers: Sequence[tuple[Tensor, Tensor]], A: Tensor, activate: Any) -> list[Tensor]:
    """Each hidden layer's output and then the logits, for the graph and for NumPy alike.

    Samples are columns here, which lets the processor work on several at once:
    A is (inputs, samples), each W is (outputs, inputs) and each b is (outputs, 1).
    """
    outputs = []
    for W, b in layers[:-1]:
        A = activate(W @ A + b)
        outputs.append(A)
    W, b = layers[-1]
    return [*outputs, W @ A + b]


@dataclass(frozen=True, eq=False)
class Model:
    """Trained weights. Using them needs no session and no TensorFlow."""

    weights: Weights
    activation: str = "relu"
    epochs: int = 0
    # {epochs done: training cost then, without the L2 term}
    history: dict[int, float] = field(default_factory=dict, repr=False)

    def layer_outputs(self, X: ArrayLike) -> Iterator[list[np.ndarray]]:
        """`forward` in float64, on one cache-sized batch of rows after another."""
        X = bc_utils.check_features(X, features=len(self.weights[0][0]))
        layers = [(W.T.astype(float), b[:, None]) for W, b in self.weights]
        for start in range(0, len(X), 2048):
            yield forward(layers, X[start : start + 2048].T, ACTIVATIONS[self.activation])

    def logits(self, X: ArrayLike) -> np.ndarray:
        return np.concatenate([outputs[-1].T for outputs in self.layer_outputs(X)])

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """The probability of class 1, shaped (samples, 1)."""
        return np.concatenate([bc_costs.sigmoid(each[-1].T) for each in self.layer_outputs(X)])

    def predict(self, X: ArrayLike) -> np.ndarray:
        """1 where the probability is above 0.5, else 0, shaped (samples, 1)."""
        return bc_utils.column(self.predict_proba(X) > 0.5)

    def cost(self, X: ArrayLike, Y: ArrayLike) -> float:
        """The mean cross entropy."""
        X, Y = bc_utils.check_data(X, Y)
        return float(bc_costs.cross_entropy(self.logits(X), Y).mean())

    def accuracy(self, X: ArrayLike, Y: ArrayLike) -> float:
        X, Y = bc_utils.check_data(X, Y)
        return float(np.mean(self.predict(X) == Y))

    def dead_units(self, X: ArrayLike) -> list[np.ndarray]:
        """For each hidden layer, which units give every row of X the same output."""
        low, high = [np.inf] * len(self.weights), [-np.inf] * len(self.weights)
        for outputs in self.layer_outputs(X):
            low = [np.minimum(old, A.min(axis=1)) for old, A in zip(low, outputs, strict=True)]
            high = [np.maximum(old, A.max(axis=1)) for old, A in zip(high, outputs, strict=True)]
        return [np.equal(a, b) for a, b in zip(low[:-1], high[:-1], strict=True)]

    def fault(self, X: np.ndarray) -> str | None:
        """Why this is no fit of its training rows X, if it is none."""
        first, last = self.history[0], self.history[self.epochs]
        if last > max(1, 1.5 * first):
            return f"is diverging: its cost rose from {first:.3g} to {last:.3g}"
        # A few rows nearly always show both classes, and spare a pass over all of them.
        if len(self.weights) == 1 or any(np.ptp(self.predict(x)) for x in (X[:256], X)):
            return None
        for layer, dead in enumerate(self.dead_units(X), start=1):
            if dead.all():
                return f"predicts one class everywhere: every unit of hidden layer {layer} is dead"
        return "predicts one class everywhere"


def initial_weights(sizes: Sequence[int], seed: int) -> Weights:
    """Glorot uniform weights and zero biases, as in the article."""
    rng = np.random.default_rng([seed, 1])  # apart from the points drawn with the same seed
    return [
        (rng.uniform(-1, 1, (m, n)) * np.sqrt(6 / (m + n)), np.zeros(n))
        for m, n in itertools.pairwise(sizes)
    ]


# The graph. It keeps all weights in one vector, so that a step is a single update.


def pack(weights: Weights) -> np.ndarray:
    return np.concatenate([np.vstack([W, b]).ravel() for W, b in weights], dtype="float32")


def unpack(vector: Tensor, sizes: Sequence[int], reshape: Any) -> Iterator[Tensor]:
    """Each layer's matrix (inputs + 1, outputs): W with b as its last row."""
    end = 0
    for m, n in itertools.pairwise(sizes):
        start, end = end, end + n * (m + 1)
        yield reshape(vector[start:end], (m + 1, n))


def load_tensorflow() -> Any:
    """Import TensorFlow without its banners. That takes seconds, so only training does it."""
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
    import tensorflow

    return tensorflow.compat.v1


BUILDING = threading.Lock()  # threads that need the same graph wait for one copy


@functools.lru_cache(maxsize=8)
def build_graph(
    sizes: tuple[int, ...], activation: str, lanes: int, blocked: bool
) -> Callable[..., Any]:
    """Build the training loop for one architecture, and return a function that runs `descend`.

    The rows come in blocks that fit the processor's cache, and the blocks in one or two lanes
    that each keep a core busy. Their gradients add up to that of the full batch.
    """
    tf = load_tensorflow()
    compiled = functools.partial(tf.function, autograph=False)
    penalised = pack([(np.ones((m, n)), np.zeros(n)) for m, n in itertools.pairwise(sizes)])
    size = len(penalised)

    def block_cost(weights: Tensor, X: Tensor, Y: Tensor) -> Tensor:
        first, *later = map(tf.transpose, unpack(weights, sizes, tf.reshape))
        # X's last row is 1 for a sample and 0 for padding, so it also adds the first biases.
        layers = [(first, 0.0), *((layer[:, :-1], layer[:, -1:]) for layer in later)]
        logits = forward(layers, X, getattr(tf.nn, activation))[-1]
        costs = tf.nn.sigmoid_cross_entropy_with_logits(labels=Y, logits=logits)
        return tf.reduce_sum(costs * X[-1:])

    def block_gradient(weights: Tensor, X: Tensor, Y: Tensor) -> Tensor:
        return tf.gradients(block_cost(weights, X, Y), weights)[0]

    def lane_sum(term: Any, zero: Tensor, weights: Tensor, X: Tensor, Y: Tensor) -> Tensor:
        if not blocked:  # quicker to compile
            return term(weights, X[0], Y[0])

        def add_block(k: Tensor, total: Tensor) -> Tensor:
            return k + 1, total + term(weights, X[k], Y[k])

        return tf.while_loop(lambda k, _: k < tf.shape(X)[0], add_block, (0, zero))[1]

    # XLA would run two lanes in turn. So it compiles each alone, and TensorFlow runs the loop.
    if lanes > 1:
        lane_sum = compiled(lane_sum, jit_compile=True)

    @compiled(jit_compile=lanes == 1)
    def descend(variable: Tensor, data: Tensor, state: Tensor, settings: Tensor) -> Tensor:
        """Take `epochs` steps from a state of weights and velocity. Returns the next, and J."""
        rows, learning_rate, momentum, l2, epochs = tf.unstack(settings)
        optimizer = tf.train.GradientDescentOptimizer(learning_rate / rows)  # sums to means
        decay = l2 * penalised

        def epoch(i: Tensor, velocity: Tensor) -> Tensor:
            weights = variable.read_value()
            sums = [lane_sum(block_gradient, tf.zeros(size), weights, X, Y) for X, Y in data]
            gradient = tf.add_n(sums) + decay * weights
            velocity = momentum * velocity + gradient  # Nesterov's; the article has none
            optimizer.apply_gradients([(gradient + momentum * velocity, variable)])
            return i + 1, velocity

        variable.assign(state[0])
        _, velocity = tf.while_loop(lambda i, _: i < epochs, epoch, (0.0, state[1]))
        weights = variable.read_value()
        cost = tf.add_n([lane_sum(block_cost, 0.0, weights, X, Y) for X, Y in data]) / rows
        return tf.stack([weights, velocity]), cost

    with tf.Graph().as_default() as graph:
        floats = functools.partial(tf.placeholder, tf.float32)
        # X is (blocks, features + 1, samples) and Y is (blocks, 1, samples).
        data = [(floats((None, sizes[0] + 1, None)), floats((None, 1, None))) for _ in range(lanes)]
        inputs = (data, floats((2, size)), floats(5))  # few, since each costs time in every run
        # A variable for each core, so that threads can share the compiled loop.
        idle: queue.SimpleQueue[Tensor] = queue.SimpleQueue()
        for _ in range(CORES):
            idle.put(descend(tf.Variable(tf.zeros(size), use_resource=True), *inputs))
        initializer = tf.global_variables_initializer()

    config = tf.ConfigProto(device_count={"GPU": 0})  # these models are too small for one
    config.graph_options.rewrite_options.disable_meta_optimizer = True  # XLA does that work
    session = tf.Session(graph=graph, config=config)
    session.run(initializer)

    def run(*values: Any) -> Any:
        feed = dict(zip(tf.nest.flatten(inputs), tf.nest.flatten(values), strict=True))
        outputs = idle.get()
        try:
            return session.run(outputs, feed)
        finally:
            idle.put(outputs)

    return run


def split_into_lanes(X: np.ndarray, Y: np.ndarray, hidden: Sequence[int], lanes: int) -> list[Data]:
    """Lay the rows out as the graph takes them, padded with zeros."""
    rows, features = X.shape
    most = max(256, 45_000 // (features + 1 + sum(hidden)))  # rows whose layers stay in cache
    blocks = 1
    while lanes * blocks * most < rows:
        blocks *= 2
    # XLA compiles once for each shape, so keep the shapes few: 16 for each doubling of the rows.
    size = -(-rows // (lanes * blocks))
    size += -size % max(16, 2 ** (size.bit_length() - 5))

    def lay_out(table: np.ndarray, height: int) -> np.ndarray:
        # TensorFlow reads a fed array in place only if it starts at a multiple of 64 bytes.
        memory = np.zeros(lanes * blocks * height * size + 16, np.float32)
        laid = memory[-memory.ctypes.data % 64 // 4 :][: len(memory) - 16].reshape(-1, height, size)
        for block, start in zip(laid, range(0, rows, size), strict=False):
            part = table[start : start + size].T
            block[: len(part), : part.shape[1]] = part
            block[len(part) :, : part.shape[1]] = 1
        return laid.reshape(lanes, blocks, height, size)

    return list(zip(lay_out(X, features + 1), lay_out(Y, 1), strict=True))


# Training.


def check_architecture(hidden: Sequence[int], activation: str) -> None:
    if np.ndim(hidden) != 1:
        raise InputError(f"hidden must list the layer sizes, such as (10, 10), not {hidden!r}")
    LAYERS.check("the number of hidden layers", len(hidden))
    for units in hidden:
        UNITS.check("the size of a hidden layer", units)
    if activation not in ACTIVATIONS:
        raise InputError(f"activation must be one of {', '.join(ACTIVATIONS)}, not {activation!r}")


def train(
    X: ArrayLike,
    Y: ArrayLike,
    *,
    hidden: Sequence[int] = HIDDEN,
    learning_rate: float = LEARNING_RATE,
    num_epochs: int = NUM_EPOCHS,
    seed: int = 0,
    activation: str = "relu",
    l2: float = 0.0,
    momentum: float = 0.0,
    start: Weights | None = None,
    pace: float = 2.0,
    watch: Callable[[Model], bool | None] | None = None,
    warn: bool = True,
) -> Model:
    """Minimise the mean cross entropy plus l2 / (2n) times the squared weights.

    X is (n, features) and Y holds n labels, 0 or 1. `hidden=()` is logistic regression.
    `start` replaces the seeded initial weights.
    Training pauses to record its cost whenever the epochs done have grown by `pace` times, and at
    least every 1,000. `watch` then sees the model, and stops training by returning True.
    Raises DivergenceError on overflow. Unless `warn` is off, warns of a `Model.fault`.
    """
    X, Y = bc_utils.check_data(X, Y)
    check_architecture(hidden, activation)
    LEARNING_RATES.check("learning_rate", learning_rate)
    EPOCHS.check("num_epochs", num_epochs)
    SEEDS.check("seed", seed)
    PENALTIES.check("l2", l2)
    Range(float, 0, 0.9999).check("momentum", momentum)
    Range(float, 0, 1000).check("pace", pace)

    sizes = (X.shape[1], *map(int, hidden), 1)
    weights = start or initial_weights(sizes, seed)
    shapes = [((m, n), (n,)) for m, n in itertools.pairwise(sizes)]
    if [(np.shape(W), np.shape(b)) for W, b in weights] != shapes:
        raise InputError(f"start must hold a (W, b) for each layer, shaped {shapes}")
    state = np.stack([vector := pack(weights), np.zeros_like(vector)])

    # An epoch takes 0.1 to 0.2 ns for each unit of work. A second core pays from about 0.15 ms.
    work = (len(X) + 50) * (len(vector) + 15)
    lanes = 2 if work > 800_000 and len(X) > 500 else 1
    longest_run = 1 + 4 * 10**9 // work  # under half a second, since Ctrl-C waits for it
    data = split_into_lanes(X, Y, hidden, lanes)
    with BUILDING:
        descend = build_graph(sizes, activation, lanes, blocked=len(data[0][0]) > 1)

    history: dict[int, float] = {}
    done = epochs = 0
    while True:
        after, cost = descend(data, state, np.array([len(X), learning_rate, momentum, l2, epochs]))
        if not (np.isfinite(cost) and np.isfinite(after).all()):
            if epochs > 1:  # go through this run again, in halves, to find the epoch
                epochs = longest_run = epochs // 2
                continue
            raise DivergenceError(
                f"training diverged at epoch {done + epochs}. "
                f"Lower the learning rate (now {learning_rate:g}) or scale the features"
            )
        state, done = after, done + epochs
        history[done] = float(cost)
        weights = [(M[:-1], M[-1]) for M in unpack(state[0].copy(), sizes, np.reshape)]
        model = Model(weights, activation, done, history)
        if (watch and watch(model)) or done == num_epochs:
            break
        # Runs are short while the cost moves fast, and end where the article logs it.
        growth = 1 + int(pace * done)
        epochs = min(growth, 1000 - (done - 1) % 1000, longest_run, num_epochs - done)

    if warn and done and np.ptp(Y.view(np.int8)) and (fault := model.fault(X)):
        warnings.warn(f"The model {fault}. {ADVICE}", RuntimeWarning, stacklevel=2)
    return model


# The article's experiments.

MODELS = {"logistic": (), "network": HIDDEN}
GENERATORS = {
    "linear": bc_utils.generate_linear_data,
    "non_linear": bc_utils.generate_non_linear_data,
}
# J_train and J_test, in the order of the article's results.txt.
PUBLISHED = {
    ("linear", "logistic"): (0.20938264, 0.24339212),
    ("linear", "network"): (0.19785614, 0.24523167),
    ("non_linear", "logistic"): (0.5892237, 0.5800235),
    ("non_linear", "network"): (0.004804577, 0.121413246),
}


def log(model: Model, write: Callable[[str], None] = print) -> None:
    """Print the article's line for every 1,000th epoch i, counted from 0, after its step."""
    if (i := model.epochs - 1) % 1000 == 0:
        write(f"i: {i}, J_train: {model.history[model.epochs]:.4f}")


def logistic_regression_2D(
    X_train: ArrayLike,
    Y_train: ArrayLike,
    X_test: ArrayLike,
    Y_test: ArrayLike,
    learning_rate: float,
    num_epochs: int,
    db_plot_name: str,
    **options: Any,
) -> tuple[float, float]:
    """Train logistic regression, plot its boundary and return (J_train, J_test)."""
    sets = (X_train, Y_train), (X_test, Y_test)
    return classify_2D(*sets, (), learning_rate, num_epochs, db_plot_name, **options)


def nn_binary_classification_2D(
    X_train: ArrayLike,
    Y_train: ArrayLike,
    X_test: ArrayLike,
    Y_test: ArrayLike,
    learning_rate: float,
    num_epochs: int,
    db_plot_name: str,
    **options: Any,
) -> tuple[float, float]:
    """Train the 2-10-10-1 network, plot its boundary and return (J_train, J_test)."""
    sets = (X_train, Y_train), (X_test, Y_test)
    return classify_2D(*sets, HIDDEN, learning_rate, num_epochs, db_plot_name, **options)


def classify_2D(
    train_set: tuple[ArrayLike, ArrayLike],
    test_set: tuple[ArrayLike, ArrayLike],
    hidden: Sequence[int],
    learning_rate: float,
    num_epochs: int,
    db_plot_name: str,
    seed: int = 0,
    output_dir: str | Path = bc_utils.OUTPUT,
) -> tuple[float, float]:
    (X, Y), test_set = (bc_utils.check_data(*data, features=2) for data in (train_set, test_set))
    bc_command.check_writable([Path(output_dir, db_plot_name)])
    settings: dict[str, Any] = {"learning_rate": learning_rate, "num_epochs": num_epochs}
    model = train(X, Y, hidden=hidden, seed=seed, watch=log, **settings)
    bc_utils.plot_decision_boundary(X, Y, model.predict_proba, db_plot_name, output_dir=output_dir)
    return model.cost(X, Y), model.cost(*test_set)


def data_sets(samples: int | None, seed: int) -> dict[str, tuple[Data, Data]]:
    """Training and test points of each kind: the article's own, or `samples` fresh ones."""
    if samples is None:
        load = bc_utils.load_article_data
        return {name: (load(f"{name}_train"), load(f"{name}_test")) for name in GENERATORS}
    rng = np.random.default_rng(seed)
    return {name: (draw(samples, rng), draw(samples, rng)) for name, draw in GENERATORS.items()}


class Experiment(NamedTuple):
    data: str
    kind: str
    model: Model
    costs: tuple[float, ...]  # train, test
    accuracies: tuple[float, ...]
    fault: str | None


def run_experiment(data: str, kind: str, sets: tuple[Data, Data], **settings: Any) -> Experiment:
    model = train(*sets[0], hidden=MODELS[kind], warn=False, **settings)
    costs = tuple(model.cost(X, Y) for X, Y in sets)
    accuracies = tuple(model.accuracy(X, Y) for X, Y in sets)
    return Experiment(data, kind, model, costs, accuracies, model.fault(sets[0][0]))


def run_experiments(
    sets: dict[str, tuple[Data, Data]], quiet: bool, **settings: Any
) -> Iterator[Experiment]:
    """Train all four at once. Their logs and results come out one after another."""
    threads, runs = ThreadPoolExecutor(len(PUBLISHED)), []
    for data, kind in PUBLISHED:
        lines: queue.SimpleQueue[Any] = queue.SimpleQueue()
        lines.put(title(data, kind))
        watch = functools.partial(log, write=lines.put)
        run = threads.submit(run_experiment, data, kind, sets[data], watch=watch, **settings)
        run.add_done_callback(lines.put)  # the finished run itself ends its log
        runs.append((run, lines))
    for run, lines in runs:
        for line in iter(lines.get, run):
            if not quiet:
                print(line, flush=True)
        yield run.result()


def title(data: str, kind: str) -> str:
    name = {"logistic": "Logistic Regression", "network": "NN Classification"}[kind]
    return f"{name} - {data.replace('_', '-')} data"


# The command.


def draw_data_and_costs(sets: dict[str, tuple[Data, Data]]) -> dict[str, bytes]:
    figures = bc_utils.cost_figures()
    for data, pair in sets.items():
        for part, (X, Y) in zip(("train", "test"), pair, strict=True):
            heading = f"{data.replace('_', '-').capitalize()} data, {part} set"
            figure = bc_utils.plane_figure(X, Y, heading, limits=bc_utils.ARTICLE_LIMITS)
            figures[f"data_{data}_{part}.png"] = figure
    return {name: bc_utils.render(figure) for name, figure in figures.items()}


def draw_decision_boundary(result: Experiment, points: Data) -> dict[str, bytes]:
    heading, predict = title(result.data, result.kind), result.model.predict_proba
    figure = bc_utils.plane_figure(*points, heading, predict, bc_utils.ARTICLE_LIMITS)
    prefix = {"logistic": "lr", "network": "nn"}[result.kind]
    return {f"{prefix}_db_{result.data}_train.png": bc_utils.render(figure)}


def draw_summary(results: list[Experiment], sets: dict[str, tuple[Data, Data]]) -> bytes:
    scores = "cost {:.4f} train, {:.4f} test\naccuracy {:.1%} train, {:.1%} test"
    panels = [
        (
            f"{title(r.data, r.kind)}\n{scores.format(*r.costs, *r.accuracies)}",
            sets[r.data][0],
            r.model.predict_proba,
        )
        for r in results
    ]
    histories = {title(r.data, r.kind): r.model.history for r in results}
    return bc_utils.render(bc_utils.summary_figure(panels, histories))


def results_file(results: list[Experiment]) -> str:
    """The article's results.txt, which prints costs as float32 does."""
    digits = functools.partial(np.format_float_positional, trim="0")
    return "".join(
        "{}> J_train: {}, J_test: {}\n".format(
            title(r.data, r.kind), *(digits(np.float32(cost)) for cost in r.costs)
        )
        for r in results
    )


def results_table(results: list[Experiment], published: bool) -> str:
    heads = ["J_train", "published", "J_test", "published"] if published else ["J_train", "J_test"]
    rows = [["", *heads, "train acc", "test acc"]]
    for r in results:
        paired = itertools.chain(*zip(r.costs, PUBLISHED[r.data, r.kind], strict=True))
        costs = [f"{cost:.5f}" for cost in (paired if published else r.costs)]
        rows.append([title(r.data, r.kind), *costs, *(f"{a:.1%}" for a in r.accuracies)])
    return "\n".join(f"{name:37}" + "".join(f" {c:>9}" for c in cells) for name, *cells in rows)


def parser() -> bc_command.Parser:
    parser = bc_command.Parser(description="Reproduce the article and the cost-function tutorial.")
    add = parser.add_argument
    add("--fresh", action="store_true", help="draw new points instead of the article's own")
    add("--samples", type=bc_utils.SAMPLES.parse, metavar="N", help="fresh points in each set")
    add("--seed", type=SEEDS.parse, default=0, metavar="N", help="for points and weights (0)")
    add("--epochs", type=EPOCHS.parse, default=NUM_EPOCHS, metavar="N", help="steps (20000)")
    add("--learning-rate", type=LEARNING_RATES.parse, metavar="R", help="step size (0.1)")
    add("--output", type=Path, default=bc_utils.OUTPUT, metavar="DIR", help="folder (output)")
    add("--quiet", action="store_true", help="print no log lines")
    parser.set_defaults(learning_rate=LEARNING_RATE)
    return parser


def main(argv: Sequence[str] | None = None) -> None:
    args = parser().parse_args(argv)
    bc_command.check_writable([args.output / "results.txt", *args.output.glob("*.png")])
    samples = args.samples or (NUM_DATA_POINTS if args.fresh else None)
    sets = data_sets(samples, args.seed)
    settings = {"learning_rate": args.learning_rate, "num_epochs": args.epochs, "seed": args.seed}

    # A second process draws while this one imports TensorFlow and trains.
    painter = ProcessPoolExecutor(1, initializer=bc_command.follow_parent)
    drawings = [painter.submit(draw_data_and_costs, sets)]
    results = []
    for result in run_experiments(sets, args.quiet, pace=SMOOTH, **settings):
        results.append(result)
        drawings.append(painter.submit(draw_decision_boundary, result, sets[result.data][0]))
    files = {"summary.png": draw_summary(results, sets)}
    for drawing in drawings:
        files |= drawing.result()
    painter.shutdown()
    files["results.txt"] = results_file(results).encode()
    bc_command.write_files({args.output / name: content for name, content in files.items()})

    as_published = (samples, args.learning_rate, args.epochs) == (None, LEARNING_RATE, NUM_EPOCHS)
    print(f"\n{results_table(results, as_published)}\n")
    for r in results:
        if r.fault:
            print(f"Warning: {title(r.data, r.kind)} {r.fault}. {ADVICE}")
    print(f"Wrote {len(files)} files to {args.output}")


def command() -> None:
    bc_command.run(main)


if __name__ == "__main__":
    command()
