apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namePrefix: trainer-
resources:
  - ../base/job
secretGenerator:
  - name: party
    type: kubernetes.io/tls
    files: [ca.crt, tls.crt, tls.key, data.csv]
patches:
  - target: { kind: Job }
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/args
        value:
          - trainer
          - --data=/party/data.csv
          - --trainee=https://trainee:50051
          - --summary=/state/summary.json
