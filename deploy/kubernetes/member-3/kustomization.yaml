apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namePrefix: member-3-
labels:
  - pairs: { app.kubernetes.io/name: member-3 }
    includeSelectors: true
resources:
  - ../base/server
components:
  - ../base/state
secretGenerator:
  - name: party
    type: kubernetes.io/tls
    files: [ca.crt, tls.crt, tls.key, data.csv]
patches:
  - target: { kind: Deployment }
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/args
        value:
          - agent-server
          - --data=/party/data.csv
          - --budget=20000
          - --state=/state
# The Service takes the name in the party's certificate.
replacements:
  - source: { kind: Service, fieldPath: "metadata.labels.[app.kubernetes.io/name]" }
    targets: [{ select: { kind: Service }, fieldPaths: [metadata.name] }]
