"""The mean of normal data, learned by a linear algorithm: closed forms and integrals in one variable."""
