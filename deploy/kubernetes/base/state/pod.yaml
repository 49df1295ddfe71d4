apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      containers:
        - name: tutelage
          volumeMounts:
            - { name: state, mountPath: /state }
      volumes:
        - name: state
          persistentVolumeClaim: { claimName: state }
