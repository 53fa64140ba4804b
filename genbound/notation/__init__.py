"""How a number, an interval or a name is written for people, in a table and in a repr alike."""
