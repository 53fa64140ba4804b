"""Write the example tables: twelve classifiers on 400 held-out points.

    python examples/certify/make_losses.py > examples/certify/losses.csv
    python examples/certify/make_losses.py --predictions > examples/certify/predictions.csv

The data are synthetic: points of the plane, labelled by whether they lie above a sine wave, with 3% of the
labels flipped.
"""

import csv
import sys

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]
Labels = NDArray[np.bool_]


def draw(random: np.random.Generator, count: int) -> tuple[Points, Labels]:
    points = random.uniform(-1, 1, (count, 2))
    above = points[:, 1] > 0.5 * np.sin(5 * points[:, 0])
    return points, above ^ (random.random(count) < 0.03)


def nearest_neighbours(train: Points, labels: Labels, test: Points, k: int) -> Labels:
    distances = np.linalg.norm(test[:, None] - train, axis=2)
    return np.asarray(labels[np.argsort(distances, axis=1)[:, :k]].mean(axis=1) > 0.5)


def polynomial(train: Points, labels: Labels, test: Points, degree: int) -> Labels:
    def features(points: Points) -> Points:
        return np.column_stack([np.vander(points[:, 0], degree + 1), points[:, 1]])

    weights = np.linalg.lstsq(features(train), 2.0 * labels - 1)[0]
    return np.asarray(features(test) @ weights > 0)


def main() -> None:
    random = np.random.default_rng(1)
    train, labels = draw(random, 600)
    test, truth = draw(random, 400)
    predictions = {f"knn(k={k})": nearest_neighbours(train, labels, test, k) for k in (1, 3, 5, 9, 25, 75)}
    predictions |= {f"poly(degree={d})": polynomial(train, labels, test, d) for d in (1, 3, 5, 7, 9, 15)}
    if sys.argv[1:] == ["--predictions"]:
        columns = {"truth": truth} | predictions
    else:
        columns = {name: predicted != truth for name, predicted in predictions.items()}

    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["id", *columns])
    writer.writerows([at, *row] for at, row in enumerate(np.column_stack([*columns.values()]).astype(int)))


if __name__ == "__main__":
    main()
