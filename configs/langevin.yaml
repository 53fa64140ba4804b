# Langevin dynamics on a normal mean: three epochs, with steps and noise that fall as t grows
#
# A step of rate/sqrt(t) down the gradient of half the squared loss adds noise of variance
# 2 · step · heat. The update is affine, so the walk is unrolled and nothing is rounded.
n: 12
parameters: {rate: 0.5, heat: 0.05}
problem: {kind: gaussian-mean, mean: 1, std: 1.5, dimension: 2}
algorithm:
  kind: sgd
  start: 0
  update: w - rate / sqrt(t) * (w - z)
  noise: sqrt(2 * rate / sqrt(t) * heat)
  epochs: 3
