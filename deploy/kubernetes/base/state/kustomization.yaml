# A volume at /state for a ledger, saved answers or results. It has one writer, so a server that
# uses it has one replica.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - claim.yaml
patches:
  - path: pod.yaml
    target: { kind: Deployment|Job }
  - target: { kind: Deployment }
    patch: |
      - { op: replace, path: /spec/replicas, value: 1 }
      - { op: add, path: /spec/strategy, value: { type: Recreate } }
