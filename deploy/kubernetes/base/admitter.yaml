apiVersion: apps/v1
kind: Deployment
metadata:
  name: admitter
  labels: {app.kubernetes.io/component: service}
spec:
  replicas: 2 # one leads and one stands by
  selector:
    matchLabels: {app.kubernetes.io/name: admitter}
  template:
    metadata:
      labels: {app.kubernetes.io/name: admitter}
    spec:
      containers:
        - name: main
          command: [admitter]
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 128Mi}
          env:
            - name: ONSALE_MAX_MEMORY_MB
              value: "64"
            - name: ONSALE_REDIS_URL
              valueFrom:
                secretKeyRef: {name: onsale, key: ONSALE_REDIS_URL}
            - name: ONSALE_REDIS_SENTINEL_PASSWORD
              valueFrom:
                secretKeyRef: {name: onsale, key: ONSALE_REDIS_SENTINEL_PASSWORD, optional: true}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: admitter
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: admitter}
