"""How much the hypothesis W tells about the dataset S, in nats.

P_W is the law of W over all datasets, ι(w,s) = log P(w|s)/P_W(w) is the information density, and
D(s) = KL(P(·|s) ‖ P_W) is its mean over one dataset's posterior.
"""

from genbound.measures.measure import Measure

MUTUAL = Measure("mutual", "I", "the mean of the density ι", section="information")
LAUTUM = Measure("lautum", "Lau", "E KL(P_W ‖ P(·|S))", section="information")
INDIVIDUAL_MUTUAL = Measure("individual_mutual", "mean I(W;Z_i)", "in one sample", section="information")
ALPHA_MUTUAL = Measure("alpha_mutual", "I_α", "Sibson's information", "alpha", section="information")
MAXIMAL_LEAKAGE = Measure("maximal_leakage", "𝓛", "log Σ_w max_s P(w|s)", section="information")
MAX_INFORMATION = Measure("max_information", "I_max", "the largest ι", section="information")
CENTRAL_MOMENT = Measure("central_moment", "M_m", "the m-norm of ι − I", "m", section="information")
DIVERGENCE_MOMENT = Measure("divergence_moment", "(E D^m)^(1/m)", "the m-norm of D(S)", "m")
DIVERGENCE = Measure("divergence", "D(S)", "KL(P(·|S) ‖ P_W)", varies_over="dataset", reads_marginal=True)
DENSITY = Measure("density", "ι", "log P(W|S)/P_W(W)", varies_over="cell", reads_marginal=True)
PRIOR_DIVERGENCE = Measure(
    "prior_divergence", "KL(P(·|S) ‖ π)", "π is the prior fixed by bound_prior", varies_over="dataset"
)
