# Mailpit keeps every mail, sends none on, and shows them on port 8025.
apiVersion: v1
kind: Service
metadata:
  name: mail
spec:
  selector: {app.kubernetes.io/name: mail}
  ports:
    - {name: smtp, port: 1025}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: mail
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: mail}
  template:
    metadata:
      labels: {app.kubernetes.io/name: mail}
    spec:
      containers:
        - name: main
          image: axllent/mailpit:v1.27.10
          ports:
            - {name: smtp, containerPort: 1025}
          resources:
            requests: {cpu: 25m, memory: 64Mi}
            limits: {memory: 256Mi}
          readinessProbe:
            httpGet: {path: /readyz, port: 8025}
            periodSeconds: 2
