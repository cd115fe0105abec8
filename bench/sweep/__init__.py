"""Requests near the workloads, to find the ones that are far slower than their neighbours."""
