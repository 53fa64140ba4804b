"""What the hypothesis tells about which half of a supersample it was trained on, in nats.

A supersample is n independent pairs of outcomes. A fair bit U_i picks the member of pair i that is trained
on, and Λ_i is the hypothesis's two losses on that pair, in the pair's own order.
"""

from genbound.measures.measure import Measure

CONDITIONAL_MUTUAL = Measure("conditional_mutual", "CMI", "I(W; U | the pairs)", section="information")
EVALUATED_MUTUAL = Measure("evaluated_mutual", "mean I(Λ_i;U_i)", "what a pair's two losses tell, averaged")
EVALUATED_ROOT_MUTUAL = Measure(
    "evaluated_root_mutual", "mean √I(Λ_i;U_i)", "the root of what a pair's two losses tell, averaged"
)
DIFFERENCE_ROOT_MUTUAL = Measure(
    "difference_root_mutual", "mean √I(ΔΛ_i;U_i)", "the same for the difference ΔΛ_i of the two losses"
)

OF_LOSS_PAIRS = (EVALUATED_MUTUAL, EVALUATED_ROOT_MUTUAL, DIFFERENCE_ROOT_MUTUAL)
"""Those that compare every two losses of a hypothesis, and count floats that nearly agree as equal."""
