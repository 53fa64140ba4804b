import genbound

spec = genbound.load("configs/bernoulli-mean.yaml")
for n in (10, 100):
    report = genbound.analyze(spec.resolve({"n": n, "p": 0.5}), bounds=["mi"])
    print(n, report.bounds["mi"].value)
