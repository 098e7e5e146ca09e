# A place to run `onsalectl doctor` and `rehearse` from, which need the stores and the services.
# It holds most of the secrets, so it has no pod until someone scales it up, or after an apply.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: onsalectl
spec:
  replicas: 0
  selector:
    matchLabels: {app.kubernetes.io/name: onsalectl}
  template:
    metadata:
      labels: {app.kubernetes.io/name: onsalectl}
    spec:
      containers:
        - name: main
          image: onsale
          # As a container's first process, sleep alone would ignore SIGTERM.
          command: [sh, -c, "trap 'exit 0' TERM; sleep infinity & wait"]
          workingDir: /tmp
          # For a rehearsal with two million fans.
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 1Gi}
          envFrom:
            - configMapRef: {name: settings}
          env:
            - name: ONSALE_URL
              value: http://edge:8080
            - name: ONSALE_QUEUE_URL
              value: http://queue-service:8080
            - name: ONSALE_BOOKING_URL
              value: http://booking-service:8080
            - name: ONSALE_POSTGRES_URL
              valueFrom:
                secretKeyRef: {name: onsale, key: ONSALE_POSTGRES_URL}
            - name: ONSALE_REDIS_URL
              valueFrom:
                secretKeyRef: {name: onsale, key: ONSALE_REDIS_URL}
            - name: ONSALE_REDIS_SENTINEL_PASSWORD
              valueFrom:
                secretKeyRef: {name: onsale, key: ONSALE_REDIS_SENTINEL_PASSWORD, optional: true}
            - name: ONSALE_KAFKA_PROPERTIES
              valueFrom:
                secretKeyRef: {name: onsale, key: ONSALE_KAFKA_PROPERTIES, optional: true}
            - name: ONSALE_JWT_SECRET
              valueFrom:
                secretKeyRef: {name: onsale, key: ONSALE_JWT_SECRET}
            - name: ONSALE_SECRET_KEY
              valueFrom:
                secretKeyRef: {name: onsale, key: ONSALE_SECRET_KEY}
            - name: ONSALE_ADMIN_KEY
              valueFrom:
                secretKeyRef: {name: onsale, key: ONSALE_ADMIN_KEY}
            - name: ONSALE_SCANNER_KEY
              valueFrom:
                secretKeyRef: {name: onsale, key: ONSALE_SCANNER_KEY, optional: true}
            - name: ONSALE_WEBHOOK_SECRET
              valueFrom:
                secretKeyRef: {name: onsale, key: ONSALE_WEBHOOK_SECRET}
