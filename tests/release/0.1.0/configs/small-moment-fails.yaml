# Why the moment bounds refuse an order m below 1
#
# Corollary 4 of Hellström and Durisi (2020) is printed for all m > 0. Here only the last four, rare,
# outcomes tell the hypotheses apart, and a moment of order 0.1 all but ignores them: the printed
# bound would fail with probability 0.052. With --m 1 or more it holds.
n: 1
delta: 0.05
data: [0.016, 0.948, 0.016, 0.005, 0.005, 0.005, 0.005]
loss:
  - [0, 0.5, 1, 0, 0.5, 0.5, 0.5]
  - [0, 0.5, 1, 0.5, 0, 0.5, 0.5]
  - [0, 0.5, 1, 0.5, 0.5, 0, 0.5]
  - [0, 0.5, 1, 0.5, 0.5, 0.5, 0]
algorithm: erm
