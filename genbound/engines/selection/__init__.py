"""The best of K independent models. A dataset is then just K independent empirical risks."""
