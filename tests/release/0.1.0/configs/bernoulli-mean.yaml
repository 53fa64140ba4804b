# The sample mean of a coin, whose error is exactly 2p(1-p)/n
#
# The hypotheses are every possible mean, so the table follows n. The error falls as 1/n, but the
# mutual-information bound only as sqrt(log(n)/n). Try --n 100, or --set p=0.5.
n: 10
parameters:
  p: 0.3
outcomes: [0, 1]
data: [1 - p, p]
hypotheses: {from: 0, to: 1, points: n + 1}
loss:
  formula: (w - z)^2
algorithm: erm
