# Nothing passes but what is listed. The stores may be anywhere, so they are known by their ports.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: only-dns
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
---
# From anywhere, since some load balancers reach pods directly.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: into-edge
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: edge}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 8080}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: out-of-edge
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: edge}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 8080}]
      to:
        - podSelector:
            matchExpressions:
              - key: app.kubernetes.io/name
                operator: In
                values: [queue-service, booking-service]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: out-of-onsalectl
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: onsalectl}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 8080}]
      to:
        - podSelector:
            matchExpressions:
              - key: app.kubernetes.io/name
                operator: In
                values: [edge, queue-service, booking-service]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: into-api
spec:
  podSelector:
    matchExpressions:
      - key: app.kubernetes.io/name
        operator: In
        values: [queue-service, booking-service]
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 8080}]
      from:
        - podSelector:
            matchLabels: {app.kubernetes.io/component: edge}
        - podSelector:
            matchLabels: {app.kubernetes.io/name: onsalectl}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: from-prometheus
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: service}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 8080}]
      from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-postgres
spec:
  podSelector:
    matchExpressions:
      - key: app.kubernetes.io/name
        operator: In
        values:
          [queue-service, booking-service, outbox-relay, ticket-service, email-service, migrate,
           onsalectl]
  policyTypes: [Egress]
  egress:
    - ports: [{port: 5432}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-redis
spec:
  podSelector:
    matchExpressions:
      - key: app.kubernetes.io/name
        operator: In
        values: [queue-service, admitter, booking-service, onsalectl]
  policyTypes: [Egress]
  egress:
    - ports: [{port: 6379}, {port: 6380}, {port: 26379}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-kafka
spec:
  podSelector:
    matchExpressions:
      - key: app.kubernetes.io/name
        operator: In
        values: [outbox-relay, ticket-service, email-service, onsalectl]
  policyTypes: [Egress]
  egress:
    - ports: [{port: 9092, endPort: 9096}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-smtp
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: email-service}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 465}, {port: 587}]
---
# A policy cannot name a host, so this is HTTPS to any public address. It is for Stripe, and for the
# relays of a ballot's beacon.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-stripe
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: booking-service}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 443}]
      to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16, 100.64.0.0/10, 169.254.0.0/16]
        - ipBlock: {cidr: "2000::/3"}
