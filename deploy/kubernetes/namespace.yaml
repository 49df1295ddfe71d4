apiVersion: v1
kind: Namespace
metadata:
  name: tutelage
  labels:
    pod-security.kubernetes.io/enforce: restricted
