# The base's policies say which of onsale's pods may dial which store.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: into-stores
spec:
  podSelector:
    matchExpressions:
      - key: app.kubernetes.io/name
        operator: In
        values: [postgres, redis, kafka, mail]
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/part-of: onsale}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-mailpit
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: email-service}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 1025}]
