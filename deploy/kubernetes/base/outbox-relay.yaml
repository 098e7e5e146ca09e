apiVersion: apps/v1
kind: Deployment
metadata:
  name: outbox-relay
  labels: {app.kubernetes.io/component: service}
spec:
  replicas: 2 # one leads and one stands by
  selector:
    matchLabels: {app.kubernetes.io/name: outbox-relay}
  template:
    metadata:
      labels: {app.kubernetes.io/name: outbox-relay}
    spec:
      containers:
        - name: main
          command: [outbox-relay]
          resources:
            requests: {cpu: 100m, memory: 256Mi}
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
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: outbox-relay
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: outbox-relay}
