"""Tutelage beside its peers, and beside itself on larger inputs."""
