apiVersion: apps/v1
kind: Deployment
metadata:
  name: ticket-service
  labels: {app.kubernetes.io/component: service}
spec:
  replicas: 2 # more than the partitions of ticket-issued would idle
  selector:
    matchLabels: {app.kubernetes.io/name: ticket-service}
  template:
    metadata:
      labels: {app.kubernetes.io/name: ticket-service}
    spec:
      containers:
        - name: main
          command: [ticket-service]
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 256Mi}
          env:
            - name: ONSALE_MAX_MEMORY_MB
              value: "64"
            - name: ONSALE_POSTGRES_URL
              valueFrom:
                secretKeyRef: {name: onsale, key: ONSALE_POSTGRES_URL}
            - name: ONSALE_KAFKA_PROPERTIES
              valueFrom:
                secretKeyRef: {name: onsale, key: ONSALE_KAFKA_PROPERTIES, optional: true}
            - name: ONSALE_SECRET_KEY
              valueFrom:
                secretKeyRef: {name: onsale, key: ONSALE_SECRET_KEY}
            - name: ONSALE_SECRET_KEY_ALSO
              valueFrom:
                secretKeyRef: {name: onsale, key: ONSALE_SECRET_KEY_ALSO, optional: true}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: ticket-service
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: ticket-service}
