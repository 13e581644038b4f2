"""Run a graph's train op many times in one `session.run`, as a loop that XLA compiles."""

import functools
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

import numpy as np

from bc_core.batch import BlockMean, Layout, Tensor
from bc_core.checks import InputError
from bc_core.lazy import tf

CORES = min(os.cpu_count() or 1, 16)
BUILDING = threading.Lock()  # threads that need the same graph wait for one copy

# The parameters, and functions that add the cost and the train op to the graph.
Graph = tuple[Any, Callable[[], Tensor], Callable[[], Any]]
Feed = dict[Any, Any]


def initial_values(parameters: Any, start: Any) -> Feed:
    """The feed that makes the variables' initializer give them these values."""
    inputs = (variable.initializer.inputs[1] for variable in tf.nest.flatten(parameters))
    return dict(zip(inputs, chain(*start), strict=True))


def new_session(graph: Any) -> Any:
    config = tf.ConfigProto(device_count={"GPU": 0})  # these models are too small for one
    config.graph_options.rewrite_options.disable_meta_optimizer = (
        True  # it costs more than it saves
    )
    return tf.Session(graph=graph, config=config)


class CompiledLoop:
    """A graph with its loop, and the sessions that have compiled it."""

    def __init__(
        self, build: Callable[..., Graph], design: tuple, lanes: int, looped: bool
    ) -> None:
        with tf.Graph().as_default() as self.graph:
            self.parameters, J, train_op = build(BlockMean(lanes, looped), *design)

            def epoch(i: Tensor) -> tuple[Tensor]:
                train_op()
                return (i + 1,)

            @tf.function(jit_compile=lanes == 1, autograph=False)
            def loop(epochs: Tensor) -> Any:
                tf.while_loop(lambda i: i < epochs, epoch, (0,))
                return tf.nest.map_structure(tf.convert_to_tensor, self.parameters), J()

            self.outputs = loop(tf.placeholder(tf.int32, (), name="epochs"))
            self.initializer = tf.global_variables_initializer()
        self.idle: list[Any] = []

    @contextmanager
    def session(self) -> Iterator[Any]:
        """A session holds the variables' values, so each training needs one to itself."""
        with BUILDING:
            session = self.idle.pop() if self.idle else new_session(self.graph)
        try:
            yield session
        finally:
            if len(self.idle) < CORES:
                self.idle.append(session)


compiled_loop = functools.lru_cache(maxsize=8)(CompiledLoop)


def run_compiled(
    build: Callable[..., Graph], design: tuple, feed_dict: Feed, start: Any, runs: Iterable[int]
) -> Iterator[tuple[Any, float]]:
    """Stands in for `binary_classification.run_session`, with the same results."""
    X, Y = feed_dict["X:0"], feed_dict["Y:0"]
    layout = Layout.plan(Y.size, list(map(np.asarray, chain(*start))))
    samples = {"X:0": X, "Y:0": Y, "shares:0": np.broadcast_to(np.float32(1 / Y.size), Y.shape)}
    feed_dict = feed_dict | {name: layout.lay_out(table) for name, table in samples.items()}
    with BUILDING:
        loop = compiled_loop(build, design, layout.lanes, layout.blocks > layout.lanes)
    with loop.session() as session:
        session.run(loop.initializer, initial_values(loop.parameters, start))
        for epochs in runs:
            try:
                yield session.run(loop.outputs, feed_dict | {"epochs:0": epochs})
            except tf.errors.InvalidArgumentError as error:
                if "unsupported op" not in error.message:
                    raise
                raise InputError(
                    "XLA cannot compile an operation in this graph, such as tf.print. "
                    "Give --no-compile, or compiled=False"
                ) from error
