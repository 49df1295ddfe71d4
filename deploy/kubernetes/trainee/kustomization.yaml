apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namePrefix: trainee-
labels:
  - pairs: { app.kubernetes.io/name: trainee }
    includeSelectors: true
resources:
  - ../base/server
components:
  - ../base/state
secretGenerator:
  - name: party
    type: kubernetes.io/tls
    files: [ca.crt, tls.crt, tls.key]
patches:
  - target: { kind: Deployment }
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/args
        value:
          - trainee
          - --out=/state/model.json
# The Service takes the name in the party's certificate.
replacements:
  - source: { kind: Service, fieldPath: "metadata.labels.[app.kubernetes.io/name]" }
    targets: [{ select: { kind: Service }, fieldPaths: [metadata.name] }]
