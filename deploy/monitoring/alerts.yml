# `runbook` is a place in the manual. `page` is for what stops a sale or risks money; `ticket` can
# wait for working hours, except during an on-sale. They expect `job` to be the service's name.
groups:
  - name: onsale-services
    rules:
      - alert: OnsaleServiceDown
        expr: |
          max by (job) (onsale_ready) == 0
          or absent(onsale_ready{job="queue-service"})
          or absent(onsale_ready{job="admitter"})
          or absent(onsale_ready{job="booking-service"})
          or (
            absent(onsale_ready{job="outbox-relay"})
            or absent(onsale_ready{job="ticket-service"})
            or absent(onsale_ready{job="email-service"})
          ) unless on () max(last_over_time(onsale_has_events[1h])) == 0 # sites need none of them
        for: 30s
        labels: {severity: page}
        annotations:
          summary: No replica of {{ $labels.job }} is ready.
          runbook: docs/operating/runbook.md#onsaleservicedown

      - alert: OnsaleReplicaDown
        expr: |
          min by (job, instance) (
            onsale_ready or on (job, instance)
            up{job=~"admitter|outbox-relay|(queue|booking|ticket|email)-service"}
          ) == 0
        for: 3m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.instance }} is not ready, or does not answer."
          runbook: docs/operating/runbook.md#onsalereplicadown

      # A replica that is gone, or was never scheduled, is no target and has no `up`. Kubernetes says
      # how many there should be. Elsewhere it is the most that ran for ten minutes in the last day.
      - alert: OnsaleReplicaMissing
        expr: |
          max by (job) (label_replace(
            kube_deployment_status_replicas_available{namespace="onsale"}
              < kube_deployment_spec_replicas,
            "job", "$1", "deployment", "(.+)"))
          or
          count by (job) (up{job=~"admitter|outbox-relay|(queue|booking|ticket|email)-service"})
            < max_over_time(min_over_time(count by (job) (up)[10m:1m])[1d:5m])
          unless on () kube_deployment_spec_replicas{namespace="onsale"}
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.job }} has fewer replicas than it should."
          runbook: docs/operating/runbook.md#onsalereplicamissing

      - alert: OnsaleRedisTrouble
        expr: |
          min by (job) (onsale_redis_connected) == 0
          or max by (job) (onsale_redis_shards_unreachable) > 0
          or sum by (job) (rate(onsale_redis_failures_total[1m])) > 1
        for: 30s
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.job }} cannot reach Redis, or its commands fail."
          runbook: docs/operating/runbook.md#onsaleredistrouble

      - alert: OnsaleRequestsFailing
        expr: |
          sum by (job) (rate(onsale_http_requests_total{status=~"5..",
            route!~"GET /(healthz|readyz|metrics)|.* /admin/.*|ANY unknown"}[1m]))
          > 0.1 + 0.05 * sum by (job) (rate(onsale_http_requests_total{
            route!~"GET /(healthz|readyz|metrics)|.* /admin/.*|ANY unknown"}[1m]))
        for: 1m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.job }} fails over 5% of the fans' requests."
          runbook: docs/operating/runbook.md#onsalerequestsfailing

      - alert: OnsaleRequestsSlow
        expr: |
          histogram_quantile(0.95, sum by (route, le) (rate(
            onsale_http_request_duration_seconds_bucket{
              route=~"POST /events/.id./(holds|queue)|GET /events/.id./queue/.queueId."}[1m]
          ))) > 1
        for: 2m
        labels: {severity: ticket}
        annotations:
          summary: One in twenty of {{ $labels.route }} takes over a second.
          runbook: docs/operating/runbook.md#onsalerequestsslow

      - alert: OnsaleJoinsLimited
        expr: |
          sum(rate(onsale_http_requests_total{status="429",route="POST /events/{id}/queue"}[1m]))
          > 1 + 0.2 * sum(rate(onsale_http_requests_total{route="POST /events/{id}/queue"}[1m]))
        for: 30s
        labels: {severity: ticket}
        annotations:
          summary: Over a fifth of the joins get 429.
          runbook: docs/operating/runbook.md#onsalejoinslimited

      - alert: OnsaleReplicaBusy
        expr: rate(onsale_loop_cpu_seconds_total[1m]) > 0.85
        for: 1m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.instance }} is using nearly all of its one core."
          runbook: docs/operating/runbook.md#onsalereplicabusy

      - alert: OnsaleDatabaseSaturated
        expr: |
          sum by (pool) (rate(onsale_postgres_refused_total{pool=~"sale|orders"}[1m])) > 0
          or sum by (pool) (rate(onsale_postgres_wait_seconds_total{pool=~"sale|orders"}[1m]))
            > 0.5 * sum by (pool) (rate(onsale_postgres_waits_total[1m])) + 1
        for: 1m
        labels: {severity: page}
        annotations:
          summary: Queries of the pool {{ $labels.pool }} wait long for a connection, or get none.
          runbook: docs/operating/runbook.md#onsaledatabasesaturated

  - name: onsale-line
    rules:
      - alert: OnsaleNoAdmitter
        expr: max(onsale_admitter_leader) == 0
        for: 20s
        labels: {severity: page}
        annotations:
          summary: No admitter leads, so nobody is called.
          runbook: docs/operating/runbook.md#onsalenoadmitter

      - alert: OnsaleLineHeldBack
        expr: max(avg_over_time((onsale_queue_held_back > bool 0)[1m:5s])) > 0.5
        for: 30s
        labels: {severity: page}
        annotations:
          summary: The line mostly stands still, because booking-service is overloaded or silent.
          runbook: docs/operating/runbook.md#onsalelineheldback

  - name: onsale-money
    rules:
      - alert: OnsaleNoticesFailing
        expr: |
          sum(rate(onsale_http_requests_total{status=~"5..",
            route=~"POST /(orders/.id./confirm|webhooks/stripe)"}[1m])) > 0
        for: 1m # as long as the window, so that one failure, which is sent again, pages nobody
        labels: {severity: page}
        annotations:
          summary: Payment notices are failing.
          runbook: docs/operating/runbook.md#onsalenoticesfailing

      - alert: OnsaleNoPayments
        expr: |
          sum(increase(onsale_holds_total{outcome="created"}[3m])) > 50
          and sum(increase(onsale_payment_notices_total{outcome="applied"}[3m])) == 0
        for: 2m
        labels: {severity: page}
        annotations:
          summary: Fans hold places, but nobody pays.
          runbook: docs/operating/runbook.md#onsalenopayments

      - alert: OnsaleStripeFailing
        expr: |
          sum(rate(onsale_stripe_calls_total{result=~"held_back|refused|broke|unknown"}[1m]))
          > 0.05 + 0.2 * sum(rate(onsale_stripe_calls_total[1m]))
        for: 1m
        labels: {severity: page}
        annotations:
          summary: Over a fifth of the calls to Stripe fail or are held back.
          runbook: docs/operating/runbook.md#onsalestripefailing

      - alert: OnsalePaymentsBuyNothing
        expr: |
          sum(increase(onsale_payment_notices_total{outcome="refundDue"}[5m]))
          > 5 + 0.02 * sum(increase(onsale_payment_notices_total{outcome="applied"}[5m]))
        labels: {severity: page}
        annotations:
          summary: Many payments end in a refund.
          runbook: docs/operating/runbook.md#onsalepaymentsbuynothing

      - alert: OnsaleRefundsOverdue
        expr: max(onsale_refund_age_seconds) > 86400
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: A refund has been due for over a day.
          runbook: docs/operating/runbook.md#onsalerefundsoverdue

      - alert: OnsaleReversalsFlagged
        expr: max(onsale_reversals_flagged) > 0
        for: 30m
        labels: {severity: ticket}
        annotations:
          summary: Money was taken back, and no void ticket answers for it.
          runbook: docs/operating/runbook.md#onsalereversalsflagged

      - alert: OnsaleBallotStuck
        expr: max(onsale_ballots_stuck) > 0
        for: 5m
        labels: {severity: page}
        annotations:
          summary: A ballot cannot get to its draw.
          runbook: docs/operating/runbook.md#onsaleballotstuck

      - alert: OnsaleAuditProblems
        expr: max by (event) (onsale_audit_problems) > 0
        labels: {severity: page}
        annotations:
          summary: The books of {{ $labels.event }} do not add up.
          runbook: docs/operating/runbook.md#onsaleauditproblems

      - alert: OnsaleAuditFailing
        # After an audit that runs out of time, the next is 26 minutes later.
        expr: max(increase(onsale_audits_total{result="failed"}[2h])) > 2
        labels: {severity: ticket}
        annotations:
          summary: The background audit keeps failing.
          runbook: docs/operating/runbook.md#onsaleauditfailing

      - alert: OnsaleStandbyNotSynchronous
        expr: max(onsale_audit_warnings) > 0
        for: 2m
        labels: {severity: page}
        annotations:
          summary: A failover of PostgreSQL could lose payments.
          runbook: docs/operating/runbook.md#onsalestandbynotsynchronous

  - name: onsale-delivery
    rules:
      - alert: OnsaleDatabaseUnconfirmed
        expr: max(onsale_database_unconfirmed) > 0
        labels: {severity: page}
        annotations:
          summary: The database has gone back in time or is a copy, so the sale is stopped.
          runbook: docs/operating/runbook.md#onsaledatabaseunconfirmed

      - alert: OnsaleOutboxStuck
        expr: max(onsale_outbox_age_seconds) > 60
        for: 30s
        labels: {severity: page}
        annotations:
          summary: Paid orders have waited over a minute to reach Kafka.
          runbook: docs/operating/runbook.md#onsaleoutboxstuck

      - alert: OnsaleOrdersUnfinished
        expr: max(onsale_unfinished_age_seconds) > 120
        for: 30s
        labels: {severity: page}
        annotations:
          summary: Orders have waited over two minutes for their codes or a mail.
          runbook: docs/operating/runbook.md#onsaleordersunfinished

      - alert: OnsaleConsumerBehind
        expr: |
          sum by (job) (onsale_consumer_lag) > 5000
          or sum by (job) (onsale_consumer_lag > 0
            and sum without (outcome) (rate(onsale_messages_total[1m])) == 0)
          or sum by (job) (onsale_consumer_partitions) == 0
        for: 2m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.job }} is far behind Kafka, or stands still."
          runbook: docs/operating/runbook.md#onsaleconsumerbehind

      - alert: OnsaleMailLate
        # Bulk mail may wait for hours, but not while no mail at all is tried.
        expr: >-
          max(onsale_mail_age_seconds) > 600 or max(max_over_time(onsale_smtp_paused[1m])) == 1
          or (max(onsale_mail_bulk_backlog) > 0 unless sum(rate(onsale_mails_total[10m])) > 0)
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: Mail is late, or the SMTP server fails.
          runbook: docs/operating/runbook.md#onsalemaillate

      - alert: OnsaleWorkParked
        expr: max(onsale_parked) > 0
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: Messages or mails wait for the operator.
          runbook: docs/operating/runbook.md#onsaleworkparked
