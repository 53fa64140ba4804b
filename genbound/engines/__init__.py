"""How measures are computed: the protocol, the chain, and an engine in each file or folder."""
