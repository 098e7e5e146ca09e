# The authorities that sign the stores' certificates, for settings to name as /etc/onsale/FILE.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      containers:
        - name: main
          volumeMounts:
            - {name: certificates, mountPath: /etc/onsale, readOnly: true}
      volumes:
        - name: certificates
          configMap: {name: certificates, optional: true}
