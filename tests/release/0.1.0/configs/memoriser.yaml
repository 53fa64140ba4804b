# A memoriser that seldom leaks: small on average, large at worst
#
# With probability leak it outputs its whole dataset, and otherwise nothing. The mutual information
# is then small, but the max-information is as large as if it always leaked.
n: 2
parameters:
  leak: 1%
outcomes: [a, b]
data: uniform
loss:    # nothing is lost on an outcome that was memorised
  nothing: [1, 1]
  aa: [0, 1]
  ab: [0, 0]
  ba: [0, 0]
  bb: [1, 0]
algorithm:
  kind: kernel    # any algorithm at all, as a row for every dataset
  rows:
    - {dataset: [a, a], posterior: {nothing: 1 - leak, aa: leak}}
    - {dataset: [a, b], posterior: {nothing: 1 - leak, ab: leak}}
    - {dataset: [b, a], posterior: {nothing: 1 - leak, ba: leak}}
    - {dataset: [b, b], posterior: {nothing: 1 - leak, bb: leak}}
