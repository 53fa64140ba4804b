# A bound of your own, and a problem that refutes it
#
# It is tempting to put the lautum information in place of the mutual information. For this noisy
# ERM the result is smaller than the true error.
n: 1
data: uniform
loss:
  - [0, 1, 1]
  - [1, 0, 1]
  - [1, 1, 0]
algorithm:
  kind: erm
  noise: 0.75    # the probability of a uniform hypothesis instead
bounds:
  lautum-guess:
    scenario: average
    formula: sqrt(2 * sigma^2 * lautum / n)
    increasing: true    # it never falls as a measure grows
