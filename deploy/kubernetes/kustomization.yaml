# Each party's folder stands alone, so it can also be applied to a cluster of its own.
# docs/deployment.md has the commands that put data and certificates in them.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: tutelage
resources:
  - namespace.yaml
  - member-1
  - member-2
  - member-3
  - poor-agent
  - trainee
  - trainer
images:
  # Name your registry's copy here.
  - name: tutelage
    newName: tutelage
    newTag: latest
