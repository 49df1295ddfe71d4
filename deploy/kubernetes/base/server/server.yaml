apiVersion: apps/v1
kind: Deployment
metadata:
  name: server
spec:
  # Replicas fit the same model from the same data and seed, so any of them can take a call.
  replicas: 2
  template:
    spec:
      containers:
        - name: tutelage
          image: tutelage
          args: [agent-server, --data, /party/data.csv]
          env:
            - { name: TUTELAGE_LISTEN, value: "0.0.0.0:50051" }
            - { name: TUTELAGE_ADMIN_LISTEN, value: "0.0.0.0:9090" }
            - { name: TUTELAGE_LOG_FORMAT, value: json }
          ports:
            - { name: grpc, containerPort: 50051 }
            - { name: admin, containerPort: 9090 }
          # The ports open once the table has been read, which a large one makes slow.
          startupProbe:
            httpGet: { path: /healthz, port: admin }
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: { path: /healthz, port: admin }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: admin }
            periodSeconds: 5
            timeoutSeconds: 5
---
apiVersion: v1
kind: Service
metadata:
  name: server
spec:
  ports:
    - { name: grpc, port: 50051 }
