"""The `certify` command."""

import sys
from typing import Annotated

import typer
from typer import Option

from genbound.cli.messages import note, warn
from genbound.cli.options import Format
from genbound.errors import InputError

# Numbers are taken as text, since typer's own refuse 1e6 and 5% and accept nan.
Text = str | None


def certify(
    table: Annotated[
        Text,
        typer.Argument(
            metavar="TABLE",
            help="Losses with a row per example and a column per model: CSV, .npy, or - for standard input.",
        ),
    ] = None,
    delta: Annotated[
        str, Option("--delta", metavar="P", help="The chance that the certificate is wrong.")
    ] = "0.05",
    candidates: Annotated[
        Text, Option(metavar="K", help="How many models were tried on these examples, discarded ones too.")
    ] = None,
    model: Annotated[
        Text, Option(metavar="NAME", help="Certify this model, not the best. All candidates still count.")
    ] = None,
    max_risk: Annotated[Text, Option(metavar="RISK", help="Exit 1 if the certificate is above this.")] = None,
    loss_range: Annotated[
        tuple[str, str] | None,
        Option("--range", metavar="LOW HIGH", help="The limits that the loss has by definition; else 0 1."),
    ] = None,
    prior: Annotated[
        Text, Option(metavar="FILE", help="A CSV of name,weight, fixed in advance: each model's share of δ.")
    ] = None,
    method: Annotated[
        Text,
        Option(
            metavar="NAME",
            help="binomial, kl, hoeffding, pac-bayes-kl or mcallester; else the first that applies.",
        ),
    ] = None,
    ignore: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="A column that is not a model. Repeatable.")
    ] = None,
    header: Annotated[
        bool | None, Option("--header/--no-header", help="Whether a first row of numbers holds names.")
    ] = None,
    optimism: Annotated[
        bool, Option("--optimism", help="Also estimate how much choosing the best flatters it.")
    ] = False,
    seed: Annotated[str, Option(metavar="N", help="The seed of --optimism's resampling.")] = "0",
    errors: Annotated[Text, Option(metavar="K", help="In place of a table: the number of errors.")] = None,
    empirical_risk: Annotated[
        Text, Option(metavar="RISK", help="In place of a table: the mean loss.")
    ] = None,
    n: Annotated[Text, Option("--n", metavar="COUNT", help="The number of examples behind either.")] = None,
    kl: Annotated[
        Text, Option(metavar="NATS", help="KL(posterior ‖ prior), not divided by n, with --empirical-risk.")
    ] = None,
    posterior_samples: Annotated[
        Text, Option(metavar="M", help="The mean loss is that of M models drawn from the posterior.")
    ] = None,
    posterior_delta: Annotated[
        Text, Option(metavar="P", help="The chance that those draws mislead, added to δ; else 0.01.")
    ] = None,
    output_format: Annotated[
        Format, Option("--format", metavar="FORMAT", help="table, json, csv, markdown or latex.")
    ] = Format.TABLE,
    get: Annotated[
        Text, Option(metavar="PATH", help="Print one value by its JSON path, such as certificate.risk_bound.")
    ] = None,
) -> None:
    """Certify a model's true risk from its losses on real data.

    Picks the best model of the table and bounds its risk, allowing for the choice.

    \b
    genbound certify losses.csv --max-risk 10%
    genbound certify --errors 7 --n 285 --candidates 40
    genbound certify --empirical-risk 0.1 --kl 5 --n 1000
    """
    from genbound import certificates
    from genbound.render.output import Output
    from genbound.render.views.certificate import verdict, write_certificate
    from genbound.spec import read_number, read_whole

    def real(text: Text, flag: str) -> float | None:
        return None if text is None else read_number(text, flag)

    def whole(text: Text, flag: str) -> int | None:
        return None if text is None else read_whole(text, flag)

    if table == "-" and sys.stdin.isatty():
        raise InputError("nothing is piped to standard input", "Pipe a table in, or give its path.")
    certificate = certificates.certify(
        sys.stdin.buffer if table == "-" else table,
        errors=whole(errors, "--errors"),
        empirical_risk=real(empirical_risk, "--empirical-risk"),
        kl=real(kl, "--kl"),
        n=whole(n, "--n"),
        delta=read_number(delta, "--delta"),
        candidates=whole(candidates, "--candidates"),
        model=model,
        prior=prior,
        method=method,
        loss_range=loss_range
        and (read_number(loss_range[0], "--range"), read_number(loss_range[1], "--range")),
        posterior_samples=whole(posterior_samples, "--posterior-samples"),
        posterior_delta=real(posterior_delta, "--posterior-delta"),
        max_risk=real(max_risk, "--max-risk"),
        ignore=ignore or (),
        header=header,
        optimism=optimism,
        seed=read_whole(seed, "--seed"),
    )
    for message in certificate.notes:
        note(message)
    for message in certificate.warnings:
        warn(message)
    output = Output(output_format, get)
    write_certificate(certificate, output)
    if certificate.gate and not certificate.gate.passed:
        # A log must show why the step failed, also when the result went to a file.
        if not output.is_table:
            note(verdict(certificate, certificate.gate))
        raise typer.Exit(1)
