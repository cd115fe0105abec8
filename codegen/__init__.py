"""Writes what follows from the declarations in the .proto files. Run it with scripts/generate."""
