apiVersion: v1
kind: Service
metadata:
  name: kafka
spec:
  selector: {app.kubernetes.io/name: kafka}
  ports:
    - {name: kafka, port: 9092}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: kafka
spec:
  serviceName: kafka
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 2Gi}
  selector:
    matchLabels: {app.kubernetes.io/name: kafka}
  template:
    metadata:
      labels: {app.kubernetes.io/name: kafka}
    spec:
      containers:
        - name: main
          image: apache/kafka:4.1.2
          ports:
            - {name: kafka, containerPort: 9092}
          resources:
            requests: {cpu: 100m, memory: 512Mi}
            limits: {memory: 1Gi}
          # The image's own start-up script writes under /opt/kafka, which is read-only here.
          command:
            - sh
            - -ec
            - |
              /opt/kafka/bin/kafka-storage.sh format --ignore-formatted \
                --cluster-id b25zYWxlLWRldi1rYWZrYQ --config /config/kafka.properties
              exec /opt/kafka/bin/kafka-server-start.sh /config/kafka.properties
          env:
            - {name: KAFKA_HEAP_OPTS, value: -Xms128m -Xmx512m}
            - {name: LOG_DIR, value: /tmp/logs}
          readinessProbe:
            tcpSocket: {port: kafka}
            periodSeconds: 2
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: config, mountPath: /config, readOnly: true}
      volumes:
        - name: config
          configMap: {name: kafka}
