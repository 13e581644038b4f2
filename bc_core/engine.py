"""Run `train`'s graph: many epochs in one call, as a loop that XLA compiles, or one by one."""

import functools
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, repeat
from typing import Any, NamedTuple

import numpy as np

from bc_core.batch import BlockMean, Layout, Tensor, whole_mean
from bc_core.errors import InputError
from bc_core.lazy import cpu_config, tf
from bc_core.shuffling import STEPS_IN_A_CALL, Batches
from bc_core.threads import THREADS

BUILDING = threading.Lock()  # threads that need the same graph wait for one copy

# The parameters, and functions that add the cost and the train op to the graph.
Graph = tuple[Any, Callable[[], Tensor], Callable[[], Any]]
Feed = dict[Any, Any]


def initial_values(parameters: Any, start: Any) -> Feed:
    """The feed that makes the variables' initializer give them these values."""
    inputs = (variable.initializer.inputs[1] for variable in tf.nest.flatten(parameters))
    return dict(zip(inputs, chain(*start), strict=True))


def run_plainly(
    build: Callable[..., Graph],
    design: tuple,
    feed_dict: Feed,
    start: Any,
    runs: Iterable[int],
    batches: Batches | None = None,
) -> Iterator[tuple[Any, float]]:
    """After each run of so many epochs, yield the weights and J."""
    with tf.Graph().as_default() as graph:
        parameters, make_J, make_train_op = build(whole_mean, design)
        J, train_op, initializer = make_J(), make_train_op(), tf.global_variables_initializer()
    session = tf.Session(graph=graph, config=cpu_config())
    session.run(initializer, initial_values(parameters, start))
    steps: Iterator[Iterable[Feed]] = (repeat({}, epochs) for epochs in runs)
    if batches:
        X, Y = batches.pile
        steps = (
            ({"X:0": X[at], "Y:0": Y[at]} for at in chain(*run)) for run in batches.orders(runs)
        )
    for feeds in steps:
        for feed in feeds:
            session.run(train_op, feed_dict | feed)
        yield session.run((parameters, J), feed_dict)


class Seat(NamedTuple):
    """A set of variables for one training at a time, with the ops that use them."""

    initializer: Any
    outputs: list[Tensor]  # each parameter, and then J


class CompiledLoop:
    """A graph with its loop. XLA compiles it once for each session and shape of the data."""

    def __init__(self, build: Callable[..., Graph], design: tuple, kind: Any, *layout: Any) -> None:
        with tf.Graph().as_default() as self.graph:
            self.parameters, J, train_op = build(mean := kind(*layout), design)

            def step(i: Tensor) -> tuple[Tensor]:
                mean.step = i
                train_op()
                return (i + 1,)

            @tf.function(jit_compile=mean.lanes == 1, autograph=False)
            def loop(steps: Tensor) -> list[Tensor]:
                tf.while_loop(lambda i: i < steps, step, (0,))
                cost = J() if kind is BlockMean else tf.zeros(())
                return [*map(tf.convert_to_tensor, tf.nest.flatten(self.parameters)), cost]

            call = loop(tf.placeholder(tf.int32, (), name="steps"))[0].op
            self.seats = [self.add_seat(call, k) for k in range(THREADS)]
        self.idle: list[tuple[Any, Seat]] = []

    def add_seat(self, call: Any, number: int) -> Seat:
        """The same call on other variables, the optimizer's too, so that threads can share it."""
        variables = tf.global_variables()
        handles = {
            v.handle: tf.raw_ops.VarHandleOp(
                dtype=v.dtype, shape=v.shape, shared_name=f"{v.op.name}/{number}"
            )
            for v in variables
        }

        def copy(op: Any) -> Any:
            inputs = [handles.get(each, each) for each in op.inputs]
            kinds = [each.dtype for each in op.outputs]
            return self.graph.create_op(op.type, inputs, kinds, attrs=dict(op.node_def.attr))

        return Seat(tf.group([copy(v.initializer) for v in variables]), list(copy(call).outputs))

    @contextmanager
    def free_seat(self) -> Iterator[tuple[Any, Seat]]:
        with BUILDING:
            if not self.idle:
                session = tf.Session(graph=self.graph, config=cpu_config())
                self.idle += [(session, seat) for seat in self.seats]
            taken = self.idle.pop()
        try:
            yield taken
        finally:
            self.idle.append(taken)


compiled_loop = functools.lru_cache(maxsize=8)(CompiledLoop)


def run_compiled(
    build: Callable[..., Graph], design: tuple, feed_dict: Feed, start: Any, runs: Iterable[int]
) -> Iterator[tuple[Any, float]]:
    """Stands in for `run_plainly`, with the same results."""
    X, Y = feed_dict["X:0"], feed_dict["Y:0"]
    layout = Layout.plan(Y.size, list(map(np.asarray, chain(*start))))
    samples = {"X:0": X, "Y:0": Y, "shares:0": np.broadcast_to(np.float32(1 / Y.size), Y.shape)}
    feed_dict = feed_dict | {name: layout.lay_out(table) for name, table in samples.items()}
    calls = ([feed_dict | {"steps:0": epochs}] for epochs in runs)
    looped = layout.blocks > layout.lanes
    return run_loop((build, design, BlockMean, layout.lanes, looped), layout.lanes, start, calls)


def run_batches(
    build: Callable[..., Graph],
    design: tuple,
    feed_dict: Feed,
    start: Any,
    runs: Iterable[int],
    batches: Batches,
) -> Iterator[tuple[Any, float]]:
    """The same in small batches, with 0 for J: one batch's says little, and is slow to compile."""

    def feed(order: np.ndarray) -> Feed:
        padded = np.zeros((STEPS_IN_A_CALL, batches.size), np.int32)
        padded[: len(order)] = order
        samples = {"X:0": batches.pile.X, "Y:0": batches.pile.Y}
        return feed_dict | samples | {"order:0": padded, "steps:0": len(order)}

    calls = (map(feed, run) for run in batches.orders(runs))
    return run_loop((build, design, batches.mean), 1, start, calls)


def run_loop(
    key: tuple, lanes: int, start: Any, runs: Iterable[Iterable[Feed]]
) -> Iterator[tuple[Any, float]]:
    """Each run is one or more calls of the loop, with a feed for each."""
    with BUILDING:
        loop = compiled_loop(*key)
    # One lane runs on the caller's thread, where it waits for no other training.
    here = tf.RunOptions(inter_op_thread_pool=-1)
    with loop.free_seat() as (session, seat):
        session.run(seat.initializer, initial_values(loop.parameters, start), here)
        for feeds in runs:
            try:
                for feed in feeds:
                    *values, cost = session.run(seat.outputs, feed, here if lanes == 1 else None)
            except tf.errors.InvalidArgumentError as error:
                if "unsupported op" not in error.message:
                    raise
                raise InputError(
                    "XLA cannot compile an operation in this graph, such as tf.print. "
                    "Give compiled=False"
                ) from error
            yield list(zip(values[::2], values[1::2], strict=True)), cost
