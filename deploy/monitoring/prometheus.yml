# Prometheus beside the services, which it finds by name, as under Compose. A name gives the address
# of each replica. The rules and the dashboard expect `job` to be the service's name.
global:
  scrape_interval: 5s # a sale can be over in minutes
  evaluation_interval: 5s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: onsale
    dns_sd_configs:
      - type: A
        port: 8080
        refresh_interval: 10s
        names:
          - queue-service
          - admitter
          - booking-service
          - outbox-relay
          - ticket-service
          - email-service
    relabel_configs:
      - source_labels: [__meta_dns_name]
        target_label: job
