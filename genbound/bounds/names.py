"""The names that a user's bound may not have.

They are those of the first release, and the list never grows. A bound that is built in later gives way to a
user's or a plugin's of the same name, so that an upgrade changes no one's results.
"""

from genbound.measures import EXACT

RESERVED = frozenset(
    {
        *EXACT,
        *("mi", "individual-mi", "individual-cmi", "total-variation", "binary-kl", "mi-tail", "alpha-mi"),
        *("pac-bayes", "pac-bayes-2020", "pac-bayes-moment", "pac-bayes-shortfall"),
        *("moment", "moment-converse", "moment-tight", "density", "density-2020"),
        *("leakage", "leakage-converse", "leakage-tight", "max-information", "union"),
        *("strong-converse", "neyman-pearson"),
    }
)
