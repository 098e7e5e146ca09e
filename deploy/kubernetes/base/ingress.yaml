# An Ingress cannot exclude a path. The edge behind it answers 404 for /admin, /console/ and /metrics.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: onsale
spec:
  rules:
    - host: tickets.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: edge
                port: {name: http}
