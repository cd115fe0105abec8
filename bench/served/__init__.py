"""Scenarios that go through a real server, over loopback: `python -m bench.served`."""
