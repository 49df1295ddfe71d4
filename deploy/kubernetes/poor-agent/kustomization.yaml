apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namePrefix: poor-agent-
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
          - poor-agent
          - --data=/party/data.csv
          - --member=https://member-1:50051
          - --member=https://member-2:50051
          - --member=https://member-3:50051
          - --state=/state
          - --out=/state/model.json
          - --summary=/state/summary.json
