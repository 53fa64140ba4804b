# A majority vote, on which a printed identity for the error is false
#
# Theorem 1 of Perlaza et al. (2024) takes the samples to be independent given the hypothesis. Given
# the winner of a vote they are not: the error is 0.25, and the printed expression gives 0.1498.
# Try:  genbound exact spec.yaml
n: 3
outcomes: [yes, no]
data: uniform
loss:
  yes: [0, 1]
  no: [1, 0]
algorithm: erm
