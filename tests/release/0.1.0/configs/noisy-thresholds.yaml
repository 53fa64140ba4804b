# ERM learns a threshold from noisy labels
#
# x is uniform on 1…points, and its label, x > points/2, is flipped with probability noise.
# Without noise there is little to overfit: try --set problem.noise=0.
n: 8
problem:
  kind: thresholds
  points: 4
  noise: 0.1
algorithm: erm
