"""How a table or a record is written in each format."""
