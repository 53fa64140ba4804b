"""The shape of a spec. Pydantic checks specs against it, and the JSON Schema is generated from it.

Every scalar is text here, since only its key says whether `010` is a name or a number. A `GibbsForm` is
what a spec says, and `spec/building` makes a `Gibbs` of it.
"""

from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, Literal, Required, get_args

from pydantic import ConfigDict, Discriminator, Field, Tag, TypeAdapter, WithJsonSchema, with_config

# Before Python 3.12, pydantic accepts only this TypedDict.
from typing_extensions import TypedDict, is_typeddict

from genbound.results.report import Scenario

RESERVED_NAMES = ("counts", "formula", "file")
WRONG_FORM = "wrong_form"
FORM_MARK = " "
"""Begins the name of each form but no key, so that the two are told apart in an error's path."""


def _form(name: str) -> Tag:
    return Tag(FORM_MARK + name)


def _look(value: object) -> str:
    return "mapping" if isinstance(value, dict) else "list" if isinstance(value, list) else "text"


def _reserved_name(value: object) -> str:
    reserved = (name for name in RESERVED_NAMES if isinstance(value, dict) and name in value)
    return next(reserved, _look(value))


def _kind(value: object) -> str:
    return str(value.get("kind")) if isinstance(value, dict) else _look(value)


def _one_form(cure: str, choose: Callable[[object], str] = _look) -> Discriminator:
    """Lets the value's look pick one member of a union, so that an error speaks of that member alone."""

    def form(value: object) -> str:
        return FORM_MARK + choose(value)

    return Discriminator(form, custom_error_type=WRONG_FORM, custom_error_message=cure)


def _about(description: str) -> Any:
    return Field(description=description)


NumberText = Annotated[str, WithJsonSchema({"type": ["number", "string"]})]
Name = Annotated[str, WithJsonSchema({"type": ["string", "number", "boolean"]})]
Switch = Annotated[Literal["true", "false"], WithJsonSchema({"type": "boolean"})]

_Uniform = Annotated[Literal["uniform"], _form("text")]
_Numbers = Annotated[list[NumberText], _form("list")]
_NamedNumbers = Annotated[dict[str, NumberText], _form("mapping")]
RowForm = Annotated[_Numbers | _NamedNumbers, _one_form("Give a list of numbers, or a mapping name: number.")]
LawForm = Annotated[
    _Uniform | _Numbers | _NamedNumbers,
    _one_form("Give uniform, a list of probabilities, or a mapping name: probability."),
]
Matrix = Annotated[
    Annotated[list[LawForm], _form("list")] | Annotated[dict[str, LawForm], _form("mapping")],
    _one_form("Give a row of probabilities for each hypothesis."),
]
Matrices = Annotated[
    Annotated[list[Matrix], _form("list")] | Annotated[dict[str, Matrix], _form("mapping")],
    _one_form("Give a matrix for each outcome."),
]


@with_config(ConfigDict(extra="forbid"))
class _Closed(TypedDict):
    pass


_GridKeys = TypedDict("_GridKeys", {"from": NumberText, "to": NumberText, "points": NumberText})


class GridForm(_Closed, _GridKeys):
    """Evenly spaced numbers, both ends included."""


Labels = Annotated[
    Annotated[list[Name], _form("list")] | Annotated[GridForm, _form("mapping")],
    _one_form("Give a list of names or numbers, or a grid such as {from: 0, to: 1, points: 11}."),
]


class Counts(_Closed):
    counts: Annotated[RowForm, _about("How often each outcome was seen; they are normalised.")]


class DataFormula(_Closed):
    formula: Annotated[NumberText, _about("The weight of outcome z; the weights are normalised.")]


class LossFormula(_Closed):
    formula: Annotated[NumberText, _about("The loss of hypothesis w on outcome z.")]


class LossFile(_Closed, total=False):
    file: Required[Annotated[str, _about("A CSV file, relative to the spec.")]]
    hypotheses: Annotated[Literal["columns", "rows"], _about("Where the hypotheses are; by default columns.")]
    header: Annotated[Switch, _about("Whether the first row holds names; by default judged from the table.")]


DataForm = Annotated[
    _Uniform
    | _Numbers
    | _NamedNumbers
    | Annotated[Counts, _form("counts")]
    | Annotated[DataFormula, _form("formula")],
    _one_form(
        "Give uniform, a list of probabilities, a mapping name: probability, counts or a formula; "
        "no outcome may be named counts, formula or file.",
        _reserved_name,
    ),
]
LossForm = Annotated[
    Annotated[list[RowForm], _form("list")]
    | Annotated[dict[str, RowForm], _form("mapping")]
    | Annotated[LossFormula, _form("formula")]
    | Annotated[LossFile, _form("file")],
    _one_form(
        "Give a list of rows, a mapping name: row, {formula: …} or {file: …}; "
        "no hypothesis may be named counts, formula or file.",
        _reserved_name,
    ),
]


class ThresholdsForm(_Closed, total=False):
    kind: Required[Literal["thresholds"]]
    points: Required[
        Annotated[NumberText, _about("x is uniform on 1…points, and its label is x > points/2.")]
    ]
    noise: Annotated[NumberText, _about("The probability that a label is flipped; by default 0.")]


RisksForm = Annotated[
    Annotated[NumberText, _form("text")] | _Numbers | _NamedNumbers,
    _one_form("Give a list of numbers, a mapping name: number, or one number beside models."),
]
_ModelCount = Annotated[
    NumberText, _about("How many models there are, where one number stands for them all.")
]


class ModelSelectionForm(_Closed, total=False):
    kind: Required[Literal["model-selection"]]
    error_rates: Required[Annotated[RisksForm, _about("A hypothesis per rate, with independent 0-1 losses.")]]
    models: _ModelCount


class GaussianSelectionForm(_Closed, total=False):
    kind: Required[Literal["gaussian-selection"]]
    means: Required[Annotated[RisksForm, _about("A hypothesis per mean, with independent normal losses.")]]
    std: Annotated[NumberText, _about("The standard deviation of every loss; by default 1.")]
    models: _ModelCount


class GaussianMeanForm(_Closed, total=False):
    kind: Required[Literal["gaussian-mean"]]
    mean: Annotated[NumberText, _about("The data's mean in each coordinate; by default 0.")]
    std: Annotated[NumberText, _about("Their standard deviation in each coordinate; by default 1.")]
    dimension: Annotated[NumberText, _about("The number of coordinates; by default 1.")]
    loss: Annotated[Literal["squared", "absolute"], _about("‖w − z‖², the default, or ‖w − z‖.")]


FamilyForm = Annotated[
    Annotated[ThresholdsForm, _form("thresholds")]
    | Annotated[ModelSelectionForm, _form("model-selection")]
    | Annotated[GaussianSelectionForm, _form("gaussian-selection")]
    | Annotated[GaussianMeanForm, _form("gaussian-mean")],
    _one_form(
        "Give a mapping whose kind is thresholds, model-selection, gaussian-selection or gaussian-mean.",
        _kind,
    ),
]


class GibbsForm(_Closed, total=False):
    kind: Required[Literal["gibbs"]]
    temperature: Annotated[NumberText, _about("λ in P(w|s) ∝ prior(w) exp(−mean loss/λ).")]
    inverse_temperature: Annotated[NumberText, _about("1/λ, in place of temperature.")]
    prior: Annotated[LawForm, _about("By default uniform. On gaussian-mean, {mean: …, std: …} or flat.")]


class MeanForm(_Closed, total=False):
    kind: Required[Literal["mean"]]
    noise: Annotated[NumberText, _about("The standard deviation of a Gaussian added to it; by default 0.")]


class ERMForm(_Closed, total=False):
    kind: Required[Literal["erm"]]
    ties: Literal["uniform", "first"]
    noise: Annotated[NumberText, _about("The probability of a uniform hypothesis instead; by default 0.")]


class ConstantForm(_Closed, total=False):
    kind: Required[Literal["constant"]]
    distribution: LawForm


class KernelRow(_Closed, total=False):
    dataset: Annotated[list[Name], _about("Outcomes' names in order, or positions where they have none.")]
    counts: Annotated[RowForm, _about("How often each outcome occurs, in place of dataset.")]
    posterior: Required[LawForm]


class KernelForm(_Closed):
    kind: Literal["kernel"]
    rows: Annotated[list[KernelRow], _about("A row for every possible dataset.")]


class OnlineForm(_Closed, total=False):
    kind: Required[Literal["online"]]
    start: LawForm
    transitions: Required[Annotated[Matrices, _about("Per outcome, the next hypothesis's law after each.")]]


class SGDForm(_Closed, total=False):
    kind: Required[Literal["sgd"]]
    start: Required[NumberText]
    update: Required[Annotated[NumberText, _about("The next w, as a formula in w, z and the step t.")]]
    noise: Annotated[
        NumberText, _about("The standard deviation of a Gaussian added at step t; by default 0.")
    ]
    epochs: Annotated[NumberText, _about("Passes over the samples, in their order; by default 1.")]


class PythonForm(_Closed, total=False):
    kind: Required[Literal["python"]]
    callable: Required[Annotated[str, _about("file.py:function; it runs only with --allow-code.")]]
    depends_on: Annotated[Literal["order", "counts", "risks"], _about("What it reads; by default order.")]


AlgorithmForm = Annotated[
    Annotated[Literal["erm", "constant", "mean"], _form("text")]
    | Annotated[GibbsForm, _form("gibbs")]
    | Annotated[ERMForm, _form("erm")]
    | Annotated[MeanForm, _form("mean")]
    | Annotated[ConstantForm, _form("constant")]
    | Annotated[KernelForm, _form("kernel")]
    | Annotated[OnlineForm, _form("online")]
    | Annotated[SGDForm, _form("sgd")]
    | Annotated[PythonForm, _form("python")],
    _one_form(
        "Give a mapping whose kind is gibbs, erm, mean, constant, kernel, online, sgd or python.", _kind
    ),
]


class OwnBound(_Closed, total=False):
    scenario: Required[Scenario]
    formula: Required[Annotated[NumberText, _about("In n, sigma, delta, the parameters and the measures.")]]
    increasing: Annotated[Switch, _about("Whether it never falls as a measure grows.")]
    label: Annotated[Name, _about("What tables and plots show in place of its name.")]
    source: Annotated[Name, _about("Where it comes from, for genbound bounds.")]


class SpecForm(_Closed, total=False):
    """A learning problem for genbound. Wherever a number stands, a formula may."""

    version: Annotated[str, WithJsonSchema({"const": 1})]
    name: Annotated[Name, _about("By default the file's name.")]
    n: Annotated[NumberText, _about("The number of samples.")]
    delta: Annotated[NumberText, _about("The probability with which a bound may fail; by default 0.05.")]
    sigma: Annotated[
        NumberText, _about("The sub-Gaussian constant: auto (the least valid), range or a number.")
    ]
    m: Annotated[NumberText, _about("The order of the moments, at least 1; by default each bound's best.")]
    alpha: Annotated[NumberText, _about("The order of α-mutual information, above 1; by default the best.")]
    parameters: Annotated[dict[str, NumberText], _about("Names for numbers, for use in formulas.")]
    outcomes: Annotated[Labels, _about("The outcomes' names; numbers are the z of formulas.")]
    hypotheses: Annotated[Labels, _about("The hypotheses' names; numbers are the w of formulas.")]
    data: Annotated[DataForm, _about("The outcomes' probabilities.")]
    loss: Annotated[LossForm, _about("A row per hypothesis and a column per outcome.")]
    problem: Annotated[FamilyForm, _about("A ready-made problem, in place of data and loss.")]
    algorithm: Required[Annotated[AlgorithmForm, _about("How a hypothesis is chosen from the dataset.")]]
    bound_prior: Annotated[
        LawForm, _about("The prior of pac-bayes-kl and mcallester; by default the Gibbs prior, or uniform.")
    ]
    check: Annotated[dict[str, NumberText], _about("Limits for genbound check, by the name of a figure.")]
    bounds: Annotated[dict[str, OwnBound], _about("Bounds of your own, by name.")]


def _mappings_of(union: object) -> dict[str, type]:
    """Those forms of a tagged union that have keys of their own, by name."""
    members = map(get_args, get_args(get_args(union)[0]))
    return {tag.tag.removeprefix(FORM_MARK): shape for shape, *_, tag in members if is_typeddict(shape)}


KINDS = {"algorithm": _mappings_of(AlgorithmForm), "problem": _mappings_of(FamilyForm)}
RESERVED_FORMS = {"data": _mappings_of(DataForm), "loss": _mappings_of(LossForm)}


@cache
def validator() -> TypeAdapter[SpecForm]:
    return TypeAdapter(SpecForm)


def json_schema() -> dict[str, Any]:
    """The JSON Schema of a spec, for editors."""
    schema = _any_of(validator().json_schema())
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema, "title": "genbound spec"}


def _any_of(schema: Any) -> Any:
    """`oneOf` would refuse {formula: z}, which also looks like a mapping from names to numbers."""
    if isinstance(schema, dict):
        return {"anyOf" if key == "oneOf" else key: _any_of(value) for key, value in schema.items()}
    return list(map(_any_of, schema)) if isinstance(schema, list) else schema
