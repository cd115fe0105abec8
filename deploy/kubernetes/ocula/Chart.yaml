apiVersion: v2
name: ocula
description: gRPC service that runs OpenCV's operations on OpenCL devices
version: 0.2.0
appVersion: 0.2.0
# For gRPC probes, and the disruption budget's policy on unhealthy pods.
kubeVersion: ">=1.27.0-0"
