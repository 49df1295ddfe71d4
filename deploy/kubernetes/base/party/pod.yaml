apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: tutelage
          imagePullPolicy: IfNotPresent
          env:
            - { name: TUTELAGE_TLS, value: /party }
          resources:
            requests: { cpu: 100m, memory: 64Mi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: party, mountPath: /party, readOnly: true }
      volumes:
        - name: party
          secret: { secretName: party, defaultMode: 0440 }
