# A Gaussian's mean, on grids, with the data and the loss as formulas
#
# The weights of the data formula are normalised. At this temperature, Gibbs draws from the Bayesian
# posterior of a flat prior. The squared loss makes σ large, and so every bound that uses it loose.
# Those bounds also move with the grids' ends. For the problem itself, with no grid, see sample-mean.
n: 8
parameters:
  mean: 0
  spread: 1
outcomes: {from: -3, to: 3, points: 7}
hypotheses: {from: -2, to: 2, points: 17}
data:
  formula: exp(-(z - mean)^2 / (2 * spread^2))
loss:
  formula: (w - z)^2
algorithm:
  kind: gibbs
  temperature: 2 * spread^2 / n
