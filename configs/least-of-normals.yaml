# Russo and Zou's selection problem: the least of 1,000 normal means
#
# With equal means, I = log 1000, and the bound mi is within 15% of the truth. Give means as a list to
# let some models be better than others: the choice then says less about the noise.
n: 100
problem: {kind: gaussian-selection, means: 0, std: 1, models: 1000}
algorithm: erm
