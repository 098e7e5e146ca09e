# The operator's edge, which alone routes /admin and the console. It listens on its pod's loopback,
# so only `kubectl port-forward` reaches it, even where network policies are not enforced.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: console
  labels: {app.kubernetes.io/component: edge}
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: console}
  template:
    metadata:
      labels: {app.kubernetes.io/name: console}
    spec:
      containers:
        - name: main
          command: [onsale-edge]
          resources:
            requests: {cpu: 50m, memory: 256Mi}
            limits: {memory: 256Mi}
          env:
            - name: ONSALE_LISTEN
              value: 127.0.0.1:8080
            - name: ONSALE_EDGE_ADMIN
              value: "yes"
