"""Functions of a fit, each giving a tidy table in the data's own units."""
