"""Experiments on real UDP sockets: a load test of a server, and a check of the simulator."""
