"""bc_core.Session against tf.Session, on the same programs."""

from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest

import bc_core
from bc_core.lazy import tf
from bc_core.repeating import Loop

OPTIMIZERS = {
    "descent": lambda step: tf.train.GradientDescentOptimizer(0.05),
    "adam": lambda step: tf.train.AdamOptimizer(tf.train.exponential_decay(0.01, step, 100, 0.5)),
    "momentum": lambda step: tf.train.MomentumOptimizer(
        tf.cond(step < 100, lambda: 0.02, lambda: 0.005), 0.9
    ),
}


@pytest.fixture
def looped(monkeypatch):
    """The number of steps in each compiled call."""
    counts, run = [], Loop.run

    def counting(loop, steps, *inputs):
        values = run(loop, steps, *inputs)
        counts.append(steps)
        return values

    monkeypatch.setattr(Loop, "run", counting)
    return counts


def both(program):
    """Its results in our session and in a plain one."""
    results = []
    for Session in (bc_core.Session, tf.Session):
        with tf.Graph().as_default(), Session() as sess:
            tf.set_random_seed(0)
            results.append(program(sess))
    return results


def regression(sess, optimizer="descent"):
    X, Y = tf.placeholder(tf.float32, (None, 2), name="X"), tf.placeholder(tf.float32, name="Y")
    start = tf.constant([0.1, -0.2])
    w, v = tf.Variable(start), tf.Variable(start)
    step = tf.train.get_or_create_global_step()
    J = tf.reduce_mean((tf.reduce_sum(tf.tanh(X * w) + X * v, 1) - Y) ** 2)
    train_op = OPTIMIZERS[optimizer](step).minimize(J, step)
    shrink, start = w.assign(0.99 * w).op, tf.global_variables_initializer()
    sess.run(start)
    return SimpleNamespace(**locals())


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
@pytest.mark.parametrize("seed", range(3))
def test_random_sequences_of_calls(optimizer, seed, looped):
    def program(sess):
        g, rng, seen = regression(sess, optimizer), np.random.default_rng(seed), []
        sess.graph.finalize()
        points, labels = rng.normal(size=(8, 2)), rng.normal(size=8)
        feed = {g.X: points, g.Y: labels}
        fetch = sess.make_callable(g.J, [g.X, g.Y])

        def repeat(operation, feed=feed):
            for _ in range(rng.choice([1, 3, 12, 40])):
                assert sess.run(operation, feed) is None

        def changing_in_place():
            for _ in range(12):
                points[rng.integers(8)] = rng.normal(size=2)
                g.train_op.run(feed)

        calls = [
            *[lambda: repeat(g.train_op)] * 4,
            lambda: repeat(g.train_op, {"Y:0": 0.5, "X:0": points.tolist()}),
            lambda: repeat(g.shrink, None),
            lambda: np.put(labels, 0, rng.normal()),
            changing_in_place,
            lambda: sess.run(g.start),
            lambda: seen.append(sess.run([g.train_op, g.J], feed)[1]),
            lambda: seen.append(fetch(points, labels)),
            lambda: seen.extend([*g.w.eval(), g.step.eval()]),
        ]
        for k in rng.integers(len(calls), size=50):
            calls[k]()
        return [*seen, *np.hstack(sess.run([g.w, g.v, g.step]))]

    np.testing.assert_allclose(*both(program), rtol=1e-3, atol=1e-4)
    assert sum(looped) > 50


def noisy(w):
    return w.assign_add(tf.random.normal(())).op


def stateless_noise(w):
    return w.assign_add(tf.random.stateless_normal((), [tf.cast(100 * w, tf.int32), 1])).op


def noise_in_a_branch(w):
    return w.assign_add(tf.cond(w < 9, lambda: tf.random.uniform(()), lambda: 0.0)).op


def through_python(w):
    return w.assign(tf.numpy_function(np.cos, [w], tf.float32)).op


def through_text(w):
    return w.assign_add(tf.cast(tf.strings.length(tf.as_string(w)), tf.float32)).op


def old_variable(w):
    old = tf.Variable(0.0, use_resource=False)
    return w.assign(tf.assign_add(old, 2)).op


@pytest.mark.parametrize(
    "make", [noisy, stateless_noise, noise_in_a_branch, through_python, through_text, old_variable]
)
def test_what_xla_cannot_match_runs_plainly(make, looped):
    def program(sess):
        step = make(w := tf.Variable(0.0))
        sess.run(tf.global_variables_initializer())
        for _ in range(30):
            sess.run(step)
        return sess.run(w)

    ours, plain = both(program)
    assert ours == plain != 0 and not looped


@pytest.mark.parametrize(
    "check", [lambda w: tf.Assert(w < 25, [w]), lambda w: tf.check_numerics(tf.log(25 - w), "log")]
)
def test_a_failed_check_is_raised_at_its_own_step(check):
    def program(sess):
        w = tf.Variable(0.0)
        with tf.control_dependencies([check(w)]):
            step = w.assign_add(1).op
        sess.run(w.initializer)
        for i in range(100):
            try:
                sess.run(step)
            except tf.errors.InvalidArgumentError:
                return i

    assert both(program) == [25, 25]


def counter(sess):
    count = tf.Variable(0)
    sess.run(count.initializer)
    return count, count.assign_add(1, use_locking=True).op


def test_a_long_loop_is_paid_as_it_goes_and_may_be_left_with_steps_owed(looped):
    with tf.Graph().as_default() as graph, bc_core.Session() as sess:
        _, step = counter(sess)
        size = len(graph.get_operations())
        for _ in range(2500):
            sess.run(step)
    assert sum(looped) == 2000 and len(graph.get_operations()) == size
    with pytest.raises(RuntimeError, match="closed Session"):
        sess.run(step)


def test_a_bad_feed_is_refused_at_once():
    with tf.Graph().as_default(), bc_core.Session() as sess:
        g = regression(sess)
        for _ in range(20):
            sess.run(g.train_op, {g.X: np.ones((2, 2)), g.Y: 1})
        with pytest.raises(ValueError, match="Cannot feed value of shape"):
            sess.run(g.train_op, {g.X: np.ones((1, 4)), g.Y: 1})
        assert sess.run(g.step) == 20


def test_a_checkpoint_and_a_partial_run_see_every_step():
    def program(sess):
        count, step = counter(sess)
        saver, value = tf.train.Saver(), count.read_value()
        for _ in range(50):
            sess.run(step)
        saved = tf.train.load_variable(saver.save(sess, "./saved"), count.op.name)
        for _ in range(50):
            sess.run(step)
        return saved, sess.partial_run(sess.partial_run_setup([value]), value)

    assert both(program) == [(50, 100)] * 2


def test_threads_lose_no_step():
    with tf.Graph().as_default(), bc_core.Session() as sess, ThreadPoolExecutor(2) as threads:
        count, step = counter(sess)

        def work():
            return [sess.run(step) for _ in range(1500)]

        others = [threads.submit(work) for _ in range(2)]
        work(), [each.result() for each in others]
        assert sess.run(count) == 4500


def test_two_variables_can_swap(looped):
    def program(sess):
        a, b = tf.Variable([1.0]), tf.Variable([2.0])
        old = tf.tuple([a + 0, b + 0])
        step = tf.group(a.assign(old[1] + 1), b.assign(old[0]))
        sess.run(tf.global_variables_initializer())
        for _ in range(31):
            sess.run(step)
        return np.hstack(sess.run([a, b])).tolist()

    assert both(program) == [[18, 16]] * 2 and sum(looped) == 30
