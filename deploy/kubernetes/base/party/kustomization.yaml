# What every party's pod has: its own secret at /party, and no privileges.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: pod.yaml
    target: { kind: Deployment|Job }
