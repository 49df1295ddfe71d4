apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namePrefix: member-2-
labels:
  - pairs: { app.kubernetes.io/name: member-2 }
    includeSelectors: true
resources:
  - ../base/server
secretGenerator:
  - name: party
    type: kubernetes.io/tls
    files: [ca.crt, tls.crt, tls.key, data.csv]
# The Service takes the name in the party's certificate.
replacements:
  - source: { kind: Service, fieldPath: "metadata.labels.[app.kubernetes.io/name]" }
    targets: [{ select: { kind: Service }, fieldPaths: [metadata.name] }]
