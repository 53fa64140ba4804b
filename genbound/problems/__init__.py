"""What is learned: the protocol that analysis reads, and a file for each kind of problem."""
