# The best of three models on a validation set looks better than it is
#
# The models err independently. The generalization error is the winner's optimism: its true error
# rate less the rate that it showed. It grows as the rates come closer together.
n: 12
problem:
  kind: model-selection
  error_rates:
    forest: 0.20
    boosting: 0.22
    linear: 0.30
algorithm: erm
