apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - postgres.yaml
  - redis.yaml
  - kafka.yaml
  - mail.yaml
  - network-policies.yaml

components:
  - ../../../base/restricted

configMapGenerator:
  - name: kafka
    files: [kafka.properties]
