"""The lessons of the Learn page: a few sentences, a computed figure and a thing to try."""
