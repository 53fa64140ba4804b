"""From a table, and what the user declared about it, to named models and blocks of their losses."""
