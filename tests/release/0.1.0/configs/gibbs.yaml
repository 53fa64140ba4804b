# A Gibbs learner picks one of three labels, or abstains
#
# Try:  genbound exact spec.yaml
#       genbound compare spec.yaml --n 50 --set temperature=1/n
name: three-labels

n: 6           # the number of samples
delta: 0.05    # a high-probability bound may fail this often
sigma: auto    # the sub-Gaussian constant: auto (the least valid), range, or a number

# The probability of each outcome. Wherever a number stands, a formula such as 1/3 may.
data: [0.5, 0.3, 0.2]

# A row per hypothesis, a column per outcome.
loss:
  - [0, 1, 1]          # say the first label
  - [1, 0, 1]          # say the second
  - [1, 1, 0]          # say the third
  - [0.5, 0.5, 0.5]    # abstain

# P(w|s) is proportional to exp(-mean loss / temperature): colder fits the sample more closely.
# The other kinds are erm, constant, kernel, online, sgd and python.
algorithm:
  kind: gibbs
  temperature: 0.1
