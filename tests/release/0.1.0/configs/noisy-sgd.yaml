# One pass of SGD, where noise limits what the last step can leak
#
# Each step is rounded to the nearest hypothesis. The order of the samples matters here.
# With --set algorithm.noise=0 the lautum information becomes infinite.
n: 8
parameters:
  rate: 0.5
outcomes: [0, 1]
data: [0.7, 0.3]
hypotheses: {from: 0, to: 1, points: 9}
loss:
  formula: (w - z)^2
algorithm:
  kind: sgd
  start: 0.5
  update: w - rate * (w - z)    # it may also use the step t = 1…n
  noise: 0.15                   # the standard deviation of a Gaussian added to each step
