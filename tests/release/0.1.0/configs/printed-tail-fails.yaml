# Two printed tail bounds fail more often than δ allows
#
# Corollaries 3 and 5 of Hellström and Durisi (2020) are pac-bayes-2020 and density-2020 here. Both
# are exceeded when the two samples are the same extreme: with probability 2 * 0.16^2 = 0.0512.
# Try:  genbound compare spec.yaml --all
n: 2
delta: 0.05
data: [0.16, 0.68, 0.16]
loss:
  - [0, 0.5, 1]
algorithm: constant    # one hypothesis, so nothing is learnt and every divergence is 0
