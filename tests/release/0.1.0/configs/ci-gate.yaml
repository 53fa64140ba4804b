# Limits for a build to keep: genbound check exits 1 if one is exceeded
#
# Try:  genbound check spec.yaml           (passes)
#       genbound check spec.yaml --n 10    (fails)
n: 200
delta: 5%
data: {ham: 0.8, spam: 0.2}
loss:
  deliver: {ham: 0, spam: 1}
  quarantine: {ham: 0.2, spam: 0.2}
  delete: {ham: 1, spam: 0}
algorithm:
  kind: gibbs
  inverse_temperature: 20
check:    # a proved bound or an exact figure, and the most that it may be
  generalization_error: 0.01
  mi: 0.03
  leakage: 0.2
