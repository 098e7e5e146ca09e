apiVersion: apps/v1
kind: Deployment
metadata:
  name: email-service
  labels: {app.kubernetes.io/component: service}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: email-service}
  template:
    metadata:
      labels: {app.kubernetes.io/name: email-service}
    spec:
      containers:
        - name: main
          command: [email-service]
          # Drawing PDFs is most of both.
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {memory: 512Mi}
          env:
            - name: ONSALE_MAX_MEMORY_MB
              value: "64"
            - name: ONSALE_POSTGRES_URL
              valueFrom:
                secretKeyRef: {name: onsale, key: ONSALE_POSTGRES_URL}
            - name: ONSALE_KAFKA_PROPERTIES
              valueFrom:
                secretKeyRef: {name: onsale, key: ONSALE_KAFKA_PROPERTIES, optional: true}
            - name: ONSALE_SMTP_URL
              valueFrom:
                secretKeyRef: {name: onsale, key: ONSALE_SMTP_URL}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: email-service
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: email-service}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: email-service
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: email-service}
  minReplicas: 2
  maxReplicas: 8
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 50}
