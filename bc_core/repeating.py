"""Repeat any operation of a v1 graph in a loop that XLA compiles.

The loop lives in a graph of its own, on copies of the variables. So the caller's graph stays as
it is, and sessions whose graphs are alike share one compilation.
"""

import functools
import re
import threading
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from bc_core.lazy import cpu_config, tf

# Of the ops with a state or an effect, XLA treats only these as a plain session does. It ignores
# asserts, for instance.
SAME_EFFECT = re.compile(r"Resource.*|.*VariableOp|VarHandleOp|VariableShape|If|While|Case|.*Call")
# It draws other random numbers, and knows nothing of the old control flow's dead tensors.
OTHER_RESULT = re.compile(r".*(Random|Normal$|Multinomial|Shuffle|Dropout).*|Switch|Enter")
FED = "bc_core/fed_"


class Loop:
    """Takes the variables' values and the feed, and gives the values after so many steps."""

    def __init__(self, serialized: bytes) -> None:
        """From `step_graph`: a placeholder for each fed tensor, and the operation last."""
        step = tf.GraphDef.FromString(serialized)
        fed = [node for node in step.node if node.name.startswith(FED)]
        variables = [node for node in step.node if node.op == "VarHandleOp"]
        self.lock = threading.Lock()
        with tf.Graph().as_default() as graph:
            inputs = {node.name: tf.placeholder(node.attr["dtype"].type) for node in fed}
            values = [tf.placeholder(node.attr["dtype"].type) for node in variables]
            handles = [
                tf.raw_ops.VarHandleOp(dtype=value.dtype, shape=None, shared_name=node.name)
                for node, value in zip(variables, values, strict=True)
            ]
            self.inputs = [tf.placeholder(tf.int32, ()), *inputs.values(), *values]
            inputs |= {node.name: each for node, each in zip(variables, handles, strict=True)}
            inner = [node for node in step.node if node.name not in inputs]
            body = tf.GraphDef(node=inner, library=step.library, versions=step.versions)
            used = {name.removesuffix(":0") for node in inner for name in node.input}
            pairs = list(zip(handles, values, strict=True))

            def one_step(i: Any) -> tuple[Any]:
                input_map = {name: tf.identity(inputs[name]) for name in inputs if name in used}
                done = tf.import_graph_def(body, input_map, [inner[-1].name])
                with tf.control_dependencies(done):
                    return (i + 1,)

            @tf.function(jit_compile=True, autograph=False)
            def loop(steps: Any) -> list[Any]:
                tf.while_loop(lambda i: i < steps, one_step, (0,))
                return [tf.raw_ops.ReadVariableOp(resource=h, dtype=v.dtype) for h, v in pairs]

            copied = [tf.raw_ops.AssignVariableOp(resource=h, value=v) for h, v in pairs]
            with tf.control_dependencies(copied):
                self.outputs = loop(self.inputs[0])
        self.session = tf.Session(graph=graph, config=cpu_config())

    def run(self, *inputs: Any) -> list[np.ndarray]:
        with self.lock:
            return self.session.run(self.outputs, dict(zip(self.inputs, inputs, strict=True)))


shared_loop = functools.lru_cache(maxsize=8)(Loop)


class Repeater(NamedTuple):
    step: bytes  # its `step_graph`
    reads: list[Any]  # for each variable, a tensor with its value
    writes: list[Any]  # and an operation that gives it another

    def repeat(self, run: Callable[..., Any], feed_dict: dict[Any, Any], steps: int) -> None:
        """`run` is that of the plain session whose variables are to change."""
        values = shared_loop(self.step).run(steps, *feed_dict.values(), *run(self.reads))
        sources = [write.inputs[1] for write in self.writes]
        if len(set(sources)) == len(sources):
            run(self.writes, dict(zip(sources, values, strict=True)))
        else:  # two variables start from one tensor
            for write, source, value in zip(self.writes, sources, values, strict=True):
                run(write, {source: value})


def repeater(operation: Any, keys: list[Any]) -> Repeater | None:
    """For an operation and the keys of its feed. None where a loop could change the results."""
    if not all(isinstance(key, tf.Tensor | str) for key in keys):
        return None
    graph = operation.graph
    fed = list(map(graph.as_graph_element, keys))
    operations = needed_operations(operation, set(fed))
    handles = [op.outputs[0] for op in operations if op.type == "VarHandleOp"]
    reads, writes = (
        [first_use(handle, kind) for handle in handles]
        for kind in ("ReadVariableOp", "AssignVariableOp")
    )
    if not handles or None in (*reads, *writes):
        return None
    names = {handle.op.get_attr("shared_name") for handle in handles}
    if len(names) < len(handles) or not all(graph.is_feedable(op.inputs[1]) for op in writes):
        return None
    step = step_graph(operations, fed)
    inner = (node for function in step.library.function for node in function.node_def)
    if not all(is_safe(graph, kind) for kind in {node.op for node in (*step.node, *inner)}):
        return None
    serialized = step.SerializeToString(deterministic=True)
    return Repeater(serialized, [op.outputs[0] for op in reads], writes)


def is_safe(graph: Any, kind: str) -> bool:
    has_effect = graph.op_def_for_type(kind).is_stateful
    return not OTHER_RESULT.fullmatch(kind) and bool(not has_effect or SAME_EFFECT.fullmatch(kind))


def first_use(handle: Any, kind: str) -> Any:
    """Every tf.Variable starts with an assignment and a read that depend on nothing else."""
    uses = (op for op in handle.consumers() if op.type == kind and not op.control_inputs)
    return min(uses, key=lambda op: op._id, default=None)


def needed_operations(operation: Any, fed: set[Any]) -> list[Any]:
    """Reads come first, as in a plain session, which starts whatever is ready."""
    needed, waiting = {operation}, [operation]
    while waiting:
        op = waiting.pop()
        before = {*op.control_inputs, *(tensor.op for tensor in op.inputs if tensor not in fed)}
        waiting += before - needed
        needed |= before
    reading = ("VarHandleOp", "ReadVariableOp")
    return sorted(needed, key=lambda op: (op is operation, op.type not in reading, op._id))


def placeholder_node(name: str, dtype: Any) -> Any:
    attributes = {"dtype": tf.AttrValue(type=dtype.as_datatype_enum)}
    return tf.NodeDef(name=name, op="Placeholder", attr=attributes)


def step_graph(operations: list[Any], fed: list[Any]) -> Any:
    """These operations alone, tied to no device, after a placeholder for each fed tensor."""
    names = {tensor: f"{FED}{k}" for k, tensor in enumerate(fed)}
    step = tf.GraphDef(node=[placeholder_node(names[tensor], tensor.dtype) for tensor in fed])
    step.versions.CopyFrom(operations[0].graph.graph_def_versions)
    for op in operations:
        node = step.node.add(name=op.name, op=op.type)
        node.input.extend(names.get(tensor, tensor.name) for tensor in op.inputs)
        node.input.extend(f"^{before.name}" for before in op.control_inputs)
        for name, value in op.node_def.attr.items():
            if not name.startswith("_"):
                node.attr[name].CopyFrom(value)
            if value.HasField("func") or value.list.func:
                step.library.CopyFrom(op.graph.as_graph_def().library)
    return step
