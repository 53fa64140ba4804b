# The sample mean plus noise, under the absolute loss, where every sub-Gaussian bound applies
#
# More noise hides more of the data, and costs risk. The gap's quantiles are sampled; the rest is exact.
n: 20
problem: {kind: gaussian-mean, loss: absolute}
algorithm: {kind: mean, noise: 0.2}
