apiVersion: batch/v1
kind: Job
metadata:
  name: job
spec:
  backoffLimit: 2
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: tutelage
          image: tutelage
          env:
            - { name: TUTELAGE_WAIT, value: "300" }
