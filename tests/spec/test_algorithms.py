"""Each way to write an algorithm, judged by an error that is known in closed form."""

import pickle

import pytest

from genbound import analyze
from genbound.errors import InputError
from genbound.spec import load
from tests.spec.writing import problem, text

# Predicting one of the n samples has the true risk 2pq and the empirical risk 2pq(n − 1)/n.
COPYING_ERROR = 2 * 0.25 * 0.75 / 2
NAMED = {"data": "{a: 0.25, b: 0.75}", "loss": "{A: [0, 1], B: [1, 0]}"}


def error(subject):
    return analyze(subject, bounds=[]).exact["generalization_error"].value


@pytest.mark.parametrize(
    "algorithm",
    [
        """
  kind: kernel
  rows:
  - {dataset: [b, b], posterior: {B: 1}}
  - {dataset: [a, b], posterior: {B: 0, A: 1}}
  - {dataset: [b, a], posterior: [0, 1]}
  - {dataset: [a, a], posterior: [1, 0]}""",
        """
  kind: kernel
  rows:
  - {counts: {b: 2}, posterior: {B: 1}}
  - {counts: [1, 1], posterior: uniform}
  - {counts: [n, 0], posterior: [1, 0]}""",
        """
  kind: online
  start: {B: 1}
  transitions:
    b: {B: {B: 1}, A: [0, 1]}
    a: [{A: 1}, [1, 0]]""",
    ],
)
def test_copying_a_sample(algorithm):
    assert error(problem(**NAMED, algorithm=algorithm)) == pytest.approx(COPYING_ERROR, rel=1e-12)


def test_numbers_in_a_dataset_are_names_before_positions():
    rows = "[{dataset: [0], posterior: [0, 1]}, {dataset: [1], posterior: [1, 0]}]"
    copier = problem(n=1, outcomes="[1, 0]", algorithm=f"{{kind: kernel, rows: {rows}}}")
    assert error(copier) == pytest.approx(2 * 0.25 * 0.75, rel=1e-12)


def test_sgd_with_step_size_one_over_t_is_the_sample_mean():
    mean = problem(
        n=3,
        outcomes="[0, 1]",
        hypotheses="{from: 0, to: 1, points: 7}",
        loss="{formula: (w - z)^2}",
        parameters="{rate: 1}",
        algorithm="{kind: sgd, start: 0, update: w - rate * (w - z) / t}",
    )
    assert error(pickle.loads(pickle.dumps(mean))) == pytest.approx(2 * 0.25 * 0.75 / 3, rel=1e-12)


def test_a_constant_by_name():
    constant = problem(**NAMED, algorithm="{kind: constant, distribution: {B: 0.9, A: 0.1}}")
    risk = analyze(constant, bounds=[]).exact["population_risk"].value
    assert risk == pytest.approx(0.1 * 0.75 + 0.9 * 0.25, rel=1e-12)


@pytest.fixture
def with_code(tmp_path):
    def write(code, keys="callable: learner.py:learn"):
        (tmp_path / "learner.py").write_text(code)
        (tmp_path / "spec.yaml").write_text(text(algorithm=f"{{kind: python, {keys}}}"))
        return tmp_path / "spec.yaml"

    return write


def test_code_runs_only_when_allowed(with_code, tmp_path):
    path = with_code(f"open({str(tmp_path / 'ran')!r}, 'w').close()\nlearn = print")
    with pytest.raises(InputError, match="--allow-code"):
        load(path).resolve()
    assert not (tmp_path / "ran").exists()
    load(path, allow_code=True).resolve()
    assert (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("body", "claim", "depends_on"),
    [
        ("np.eye(2)[batch.sequences[:, 0]]", "", "order"),
        ("batch.counts / batch.n", ", depends_on: counts", "counts"),
    ],
)
def test_a_python_algorithm_travels_with_its_spec(with_code, tmp_path, body, claim, depends_on):
    code = f"import numpy as np\ndef learn(batch):\n    return {body}\n"
    sent = pickle.dumps(load(with_code(code, f"callable: learner.py:learn{claim}"), allow_code=True))
    (tmp_path / "learner.py").unlink()
    copier = pickle.loads(pickle.dumps(pickle.loads(sent).resolve().problem))
    assert copier.algorithm.depends_on == depends_on
    assert error(copier) == pytest.approx(COPYING_ERROR, rel=1e-12)


def test_a_python_algorithm_gets_the_parameters(with_code):
    path = with_code(
        "def learn(batch):\n    p = batch.parameters['p']\n    return [[p, 1 - p]] * len(batch)\n"
    )
    path.write_text(path.read_text() + "\nparameters: {p: 1/4}\n")
    resolved = load(path, allow_code=True).resolve({"p": "1/8"})
    assert analyze(resolved, bounds=[]).marginal[0].value == pytest.approx(1 / 8)
    assert not resolved.unread_parameters


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("x = 1\ndef learn(:", "learner.py:2: .*SyntaxError"),
        ("x = 1\ny = x / 0", "learner.py:2: .*ZeroDivisionError"),
        ("raise SystemExit(0)", "SystemExit"),
        ("def lern(batch): ...", "Did you mean lern"),
    ],
)
def test_faulty_code(with_code, code, words):
    with pytest.raises(InputError, match=words):
        load(with_code(code), allow_code=True).resolve()
