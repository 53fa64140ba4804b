import genbound
from genbound.algorithms import ERM

problem = genbound.Problem(n=3, data=[0.5, 0.5], loss=[[0, 1], [1, 0]], algorithm=ERM())
report = genbound.analyze(problem, delta=0.05)

print(report.exact["generalization_error"].value)
print(report.tightest("single-draw"), report.bounds["leakage"].failure_probability.value)
