import genbound

certificate = genbound.certify("examples/certify/losses.csv", candidates=30)
print(certificate.model, certificate.risk_bound, certificate.warnings)
