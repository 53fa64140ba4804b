# The sample mean of normal data: I is infinite, but one sample's share of it is not
#
# The squared loss is not sub-Gaussian, so only the bounds from its cumulants apply. The bound of your
# own is Bu, Zou and Veeravalli's closed form, which is for the error's positive side alone.
n: 10
parameters: {d: 1, s: 1}
problem: {kind: gaussian-mean, dimension: d, std: s}
algorithm: erm
bounds:
  bu-zou-veeravalli:
    scenario: average
    formula: d * s^2 * (n + 1) / n * sqrt(2 * log(n / (n - 1)))
