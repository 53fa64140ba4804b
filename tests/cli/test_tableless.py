"""The Gaussian mean and selection among many models, as a user meets them."""

import math
from pathlib import Path

import numpy as np
import pytest

from genbound import GaussianMean, InputError, ModelSelection, analyze
from genbound.algorithms import ERM, AffineSGD, Online

MEAN, ABSOLUTE = "{kind: gaussian-mean}", "{kind: gaussian-mean, loss: absolute}"
COINS, NORMALS = (
    "{kind: model-selection, error_rates: 0.2, models: 20}",
    "{kind: gaussian-selection, means: {a: 0, b: 1}}",
)


def spec(problem, algorithm="erm", more="", n=10):
    Path("spec.yaml").write_text(
        f"n: {n}\nproblem: {problem}\nalgorithm: {algorithm}\n{more}", encoding="utf-8"
    )
    return "spec.yaml"


def sgd(update, more=""):
    return f'{{kind: sgd, start: 1, update: "{update}"{more}}}'


@pytest.mark.parametrize(
    ("problem", "algorithm", "more", "said"),
    [
        *(
            (MEAN, sgd(update), "", "not affine")
            for update in (
                "w * z",
                "w - (w - z)^3",
                "min(w, 1e300) + z",
                "w - abs(z)",
                "z / w",
                "w + (z > 0)",
            )
        ),
        (MEAN, sgd("w - 1e6 * (w - z)"), "", "the walk overflows"),
        (MEAN, sgd("w - 3 * (w - z)", ", epochs: 10000"), "", "the walk overflows"),
        (MEAN, sgd("w - (w - z) / (t - 4)"), "", "at t = 4"),
        (MEAN, sgd("z", ", noise: 3 - t"), "", "the noise is -1 at t = 4"),
        (MEAN, sgd("z", ", epochs: 0"), "", "algorithm.epochs"),
        (MEAN, sgd("z", ", epochs: 2000000"), "", "past the limit"),
        ("{kind: gaussian-mean, mean: 1e30}", sgd("0.3 * w + z / 7"), "", None),
        (ABSOLUTE, "erm", "", "median"),
        (ABSOLUTE, "{kind: gibbs, temperature: 1}", "", "median"),
        ("{kind: gaussian-mean, std: 0}", "mean", "", "problem.std: 0 is not positive"),
        ("{kind: gaussian-mean, dimension: 1.5}", "mean", "", "not a whole number"),
        ("{kind: gaussian-mean, loss: hinge}", "mean", "", "squared, absolute"),
        ("{kind: gaussian-selection, means: [0, 1], std: -1}", "erm", "", "problem.std: -1 is not positive"),
        (
            MEAN,
            "{kind: gibbs, temperature: 1, prior: {mean: 0, std: -2}}",
            "",
            "prior.std: -2 is not positive",
        ),
        (MEAN, "{kind: gibbs, temperature: 1, prior: {mean: 0, sd: 2}}", "", "Did you mean std"),
        (MEAN, "{kind: gibbs, temperature: 1, prior: [0.5, 0.5]}", "", "Give a normal one"),
        (MEAN, "{kind: gibbs, temperature: inf}", "", "leaves no law"),
        (MEAN, "{kind: erm, noise: 0.1}", "", "kind: mean"),
        (MEAN, "{kind: mean, noise: -1}", "", "algorithm.noise"),
        (MEAN, "constant", "", "Use erm, mean, gibbs or sgd"),
        (MEAN, "erm", "sigma: 3", "not sub-Gaussian"),
        (ABSOLUTE, "mean", "sigma: 0.9", "below the least valid"),
        (NORMALS, "erm", "sigma: range", "no range"),
        (MEAN, "erm", "hypotheses: [0, 1]", "Remove this key"),
        ("{kind: thresholds, points: 2}", "mean", "", "gaussian-mean"),
        (COINS, sgd("z"), "", "Use erm, gibbs or constant"),
        ("{kind: model-selection, error_rates: 0.2}", "erm", "", "models: 500"),
        ("{kind: model-selection, error_rates: 20, models: 50}", "erm", "", "not a probability"),
        ("{kind: model-selection, error_rates: 20, models: 5}", "erm", "", "not a probability"),
        ("{kind: model-selection, error_rates: 0.2, models: 100001}", "erm", "", "limit of 100,000"),
        ("{kind: model-selection, error_rates: [0.2, 0.3], models: 3}", "erm", "", "problem.models"),
    ],
)
def test_bad_input_exits_2_with_its_cause(cli, problem, algorithm, more, said):
    outcome = cli("compare", spec(problem, algorithm, more), "--only", "mi")
    assert outcome.status == (2 if said else 0), outcome.err
    assert not said or (said in " ".join(outcome.err.split()) and outcome.err.count("spec.yaml:") == 1)


@pytest.mark.parametrize("update", ["w + (z - w) / t", "(1 - 1/t) * w + z / t", "-(w * (1 - t) - z^1) / t"])
def test_a_running_average_is_the_sample_mean_however_it_is_written(cli, update):
    walk, mean = (
        cli("exact", spec(MEAN, each), "--beta", 3, "--format", "json").json for each in (sgd(update), "erm")
    )
    assert walk["exact"] == pytest.approx(mean["exact"], rel=1e-12)
    assert walk["information"]["individual_mutual"] == pytest.approx(math.log(10 / 9) / 2, rel=1e-12)
    assert walk["identities"]["worst-case-lautum"]["holds"]


def test_a_loss_that_is_not_sub_gaussian_is_said_once(cli):
    for command in (("compare",), ("compare", "--all", "--n", 1)):
        out = cli(*command, spec(MEAN)).out
        assert out.count("sub-Gaussian") == 1 and "n/a" not in out and "individual-cgf" in out
    tree = cli("compare", spec(MEAN), "--format", "json").json
    assert tree["sigma"] == "inf"
    for name in ("mi", "pac-bayes", "neyman-pearson"):
        assert tree["bounds"][name]["reason"] == "the loss is not sub-Gaussian"
    assert tree["bounds"]["total-variation"]["reason"] == "the loss is not bounded"


def test_the_loss_is_set_by_its_bare_name(cli):
    assert (
        cli("compare", spec(MEAN, "mean"), "--set", "loss=absolute", "--only", "mi", "--get", "sigma").out
        == "1.0\n"
    )


def test_a_stored_sweep_resumes_to_the_same_table(cli):
    command = "sweep", spec(MEAN, "{kind: mean, noise: 0.3}"), "--over", "std=1,2", "--output", "points.jsonl"
    first = cli(*command, "--workers", 1)
    assert cli(*command, "--resume", "--workers", 1).out == first.out
    assert first.out.count("sub-Gaussian") == 1 and "n/a" not in first.out


def test_the_gate_passes_only_on_a_bound_that_applies(cli):
    statuses = [
        cli("check", spec(MEAN), "--max", limit).status
        for limit in ("individual-cgf=0.6", "mi-cgf=9", "mi=9")
    ]
    assert statuses == [0, 1, 2]


def test_an_own_bound_is_refuted(cli):
    own = "bounds: {guess: {scenario: single-draw, formula: 1 / n}}"
    bound = cli("compare", spec(MEAN, more=own), "--format", "json").json["bounds"]["guess"]
    assert bound["refuted"] and bound["failure_probability"] > 0.5


@pytest.mark.parametrize("problem", [MEAN, COINS, NORMALS])
def test_a_dry_run_names_the_engine_and_a_table_engine_is_refused(cli, problem):
    assert cli("compare", spec(problem), "--dry-run", "--format", "json").json["engine"] in (
        "closed-form",
        "order-statistics",
    )
    assert "Use auto" in cli("compare", spec(problem), "--engine", "types").err
    assert "this problem has none" in cli("exact", spec(problem), "--reference", "0.5,0.5").err


def test_the_worst_case_normal_against_a_grid(cli):
    case = cli("worst-case", spec("{kind: gaussian-mean, mean: 1, std: 0.5}"), "--format", "json").json[
        "hypotheses"
    ]["1.5"]
    z = np.linspace(-12, 12, 2001)
    data = np.exp(-2 * (z - 1) ** 2) / np.exp(-2 * (z - 1) ** 2).sum()
    worst = data * np.exp((1.5 - z) ** 2) / (data @ np.exp((1.5 - z) ** 2))
    assert case["distribution"] == pytest.approx(
        {"mean": worst @ z, "std": math.sqrt(worst @ (z - worst @ z) ** 2)}
    )
    assert (case["risk"], case["divergence"]) == pytest.approx(
        (worst @ (1.5 - z) ** 2, worst @ np.log(worst / data))
    )
    again = cli("worst-case", "spec.yaml", "--radius", case["divergence"], "--get", "hypotheses.1.beta")
    assert 0.5 < float(again.out) < 1


def test_a_worst_case_that_does_not_exist(cli):
    outcome = cli("worst-case", spec(MEAN), "--beta", 2)
    assert outcome.status == 0 and "does not exist at this β" in outcome.out
    assert cli("worst-case", spec(MEAN), "--format", "json").json["hypotheses"]["0"]["risk"] is None
    assert cli("worst-case", spec(ABSOLUTE, "mean")).status == 2


@pytest.mark.parametrize("flag", [("--beta", 0.7), ("--radius", 0.2), ("--radius", 9), ("--radius", 0)])
def test_the_worst_case_of_many_coins_is_that_of_their_table(cli, flag):
    many, few = (
        cli("worst-case", spec(COINS), "--set", f"models={count}", *flag, "--format", "json").json[
            "hypotheses"
        ]["1"]
        for count in (20, 2)
    )
    for key in ("beta", "risk", "divergence"):
        assert float(many[key]) == pytest.approx(float(few[key]), rel=1e-9, abs=1e-15)


def test_an_observed_sample(cli):
    """The posterior is N(0.5, 1/4), and the marginal N(0, 3/4)."""
    own = spec(MEAN, "{kind: mean, noise: 0.5}", n=2)
    seen = cli("pac-bayes", own, "--dataset", "-1,2", "--format", "json").json["dataset"]
    assert seen["divergence"] == pytest.approx(math.log(3) / 2 + (0.25 + 0.25) / 1.5 - 0.5)
    assert seen["mean_gap"] == pytest.approx(1.25 - 2.25)
    assert "it has 3 numbers, not 2" in cli("pac-bayes", own, "--dataset", "1,2,3").err


def test_observed_risks(cli):
    seen = cli("moment", spec(NORMALS, n=2), "--dataset", "0.3,0.1", "--format", "json").json["dataset"]
    assert seen["posterior"] == {"a": 0, "b": 1} and seen["gaps"]["b"] == pytest.approx(0.9)
    assert seen["densities"]["b"] == pytest.approx(-math.log(math.erfc(math.sqrt(0.5)) / 2))
    assert "cannot have" in cli("moment", spec(COINS), "--dataset", ",".join(["0.25"] * 20)).err


def test_one_rate_for_few_models_is_the_list_of_them(cli):
    one, listed = (
        cli("compare", spec(f"{{kind: model-selection, error_rates: {rates}}}", n=3), "--format", "json").json
        for rates in ("0.2, models: 3", "[0.2, 0.2, 0.2]")
    )
    assert one == listed and one["engine"] == "types"


@pytest.mark.parametrize(("problem", "algorithm"), [(ABSOLUTE, "{kind: mean, noise: 0.3}"), (COINS, "erm")])
def test_the_law_of_the_density_is_drawn(cli, problem, algorithm):
    outcome = cli("strong-converse", spec(problem, algorithm), "--samples", 500, "--plot", "law.svg")
    assert outcome.status == 0 and Path("law.svg").stat().st_size > 10_000


def test_the_library_refuses_what_does_not_fit():
    with pytest.raises(InputError, match="not affine"):
        GaussianMean(n=3, algorithm=AffineSGD(0, lambda w, z, t: np.clip(w, -1, 1) + z))
    with pytest.raises(InputError, match="linear in the data"):
        GaussianMean(n=3, algorithm=Online([[[1]]]))
    with pytest.raises(InputError, match="Use erm, gibbs or constant"):
        analyze(ModelSelection(n=3, error_rates=0.1, models=30, algorithm=Online([[[1]]])))
    with pytest.raises(InputError, match="how many models"):
        ModelSelection(n=3, error_rates=0.1, algorithm=ERM())
