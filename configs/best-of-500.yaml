# I tried 500 configurations: how lucky was the winner?
#
# All are equally good, and err independently. The one that does best on 1,000 validation samples
# shows an error rate of about 16%, although its true rate is 20% like all the others.
n: 1000
problem: {kind: model-selection, error_rates: 0.2, models: 500}
algorithm: erm
