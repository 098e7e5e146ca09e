apiVersion: v1
kind: Service
metadata:
  name: postgres
spec:
  selector: {app.kubernetes.io/name: postgres}
  ports:
    - {name: postgres, port: 5432}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: postgres
spec:
  serviceName: postgres
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 2Gi}
  selector:
    matchLabels: {app.kubernetes.io/name: postgres}
  template:
    metadata:
      labels: {app.kubernetes.io/name: postgres}
    spec:
      containers:
        - name: main
          image: postgres:17
          ports:
            - {name: postgres, containerPort: 5432}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          env:
            - {name: POSTGRES_USER, value: onsale}
            - name: POSTGRES_PASSWORD
              valueFrom:
                secretKeyRef: {name: onsale, key: POSTGRES_PASSWORD}
            # Below the volume's root, which this user does not own.
            - {name: PGDATA, value: /data/postgres}
          args: [-c, max_connections=200]
          readinessProbe:
            exec:
              command: [pg_isready, --host=127.0.0.1, --username=onsale]
            periodSeconds: 2
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: socket, mountPath: /var/run/postgresql}
      volumes:
        - name: socket
          emptyDir: {}
