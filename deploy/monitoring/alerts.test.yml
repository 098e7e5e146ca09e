# Each alert is quiet at first, beside what must not set it off, and then fires.
rule_files: [alerts.yml]
evaluation_interval: 30s

tests:
  - interval: 1m
    input_series:
      - series: onsale_ready{job="outbox-relay"}
        values: 1x10
      - series: onsale_ready{job="ticket-service"}
        values: 1x10
      - series: onsale_ready{job="email-service"}
        values: 1x10
      - series: onsale_ready{job="queue-service"}
        values: 1x10
      - series: onsale_ready{job="queue-service",instance="b"}
        values: 0x10
      - series: onsale_ready{job="admitter"}
        values: 1x4 stale
      - series: onsale_ready{job="booking-service"}
        values: 1x4 0x5
    alert_rule_test:
      - {alertname: OnsaleServiceDown, eval_time: 4m, exp_alerts: []}
      - alertname: OnsaleServiceDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: page, job: admitter}
            exp_annotations:
              summary: No replica of admitter is ready.
              runbook: docs/operating/runbook.md#onsaleservicedown
          - exp_labels: {severity: page, job: booking-service}
            exp_annotations:
              summary: No replica of booking-service is ready.
              runbook: docs/operating/runbook.md#onsaleservicedown

  # An installation for sites misses nothing, until it is given an event.
  - interval: 1m
    input_series:
      - series: onsale_ready{job="queue-service"}
        values: 1x10
      - series: onsale_ready{job="admitter"}
        values: 1x10
      - series: onsale_ready{job="booking-service"}
        values: 1x10
      - series: onsale_has_events{job="booking-service"}
        values: 0x4 1x5
    alert_rule_test:
      - {alertname: OnsaleServiceDown, eval_time: 4m, exp_alerts: []}
      - alertname: OnsaleServiceDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: page, job: outbox-relay}
            exp_annotations:
              summary: No replica of outbox-relay is ready.
              runbook: docs/operating/runbook.md#onsaleservicedown
          - exp_labels: {severity: page, job: ticket-service}
            exp_annotations:
              summary: No replica of ticket-service is ready.
              runbook: docs/operating/runbook.md#onsaleservicedown
          - exp_labels: {severity: page, job: email-service}
            exp_annotations:
              summary: No replica of email-service is ready.
              runbook: docs/operating/runbook.md#onsaleservicedown

  - interval: 1m
    input_series:
      - series: up{job="admitter",instance="a"}
        values: 1 1 0x8
      - series: up{job="admitter",instance="b"}
        values: 1x10
      - series: onsale_ready{job="admitter",instance="b"}
        values: 1 1 0x8
      - series: up{job="admitter",instance="c"}
        values: 1x10
      - series: onsale_ready{job="admitter",instance="c"}
        values: 1x10
      - series: up{job="other",instance="d"}
        values: 0x10
    alert_rule_test:
      - {alertname: OnsaleReplicaDown, eval_time: 4m, exp_alerts: []}
      - alertname: OnsaleReplicaDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: ticket, job: admitter, instance: a}
            exp_annotations:
              summary: a is not ready, or does not answer.
              runbook: docs/operating/runbook.md#onsalereplicadown
          - exp_labels: {severity: ticket, job: admitter, instance: b}
            exp_annotations:
              summary: b is not ready, or does not answer.
              runbook: docs/operating/runbook.md#onsalereplicadown

  # An admitter vanishes. queue-service's replica is replaced, with both up for a moment.
  - interval: 1m
    input_series:
      - series: up{job="admitter",instance="a"}
        values: 1x60
      - series: up{job="admitter",instance="b"}
        values: 1x20 stale
      - series: up{job="queue-service",instance="c"}
        values: 1x16 stale
      - series: up{job="queue-service",instance="d"}
        values: _x14 1x46
    alert_rule_test:
      - {alertname: OnsaleReplicaMissing, eval_time: 24m, exp_alerts: []}
      - alertname: OnsaleReplicaMissing
        eval_time: 50m
        exp_alerts:
          - exp_labels: {severity: ticket, job: admitter}
            exp_annotations:
              summary: admitter has fewer replicas than it should.
              runbook: docs/operating/runbook.md#onsalereplicamissing

  # On Kubernetes an edge is never scheduled, and the autoscaler takes a queue-service away.
  - interval: 1m
    input_series:
      - series: kube_deployment_spec_replicas{namespace="onsale",deployment="edge"}
        values: 2x20 3x39
      - series: kube_deployment_status_replicas_available{namespace="onsale",deployment="edge"}
        values: 2x60
      - series: kube_deployment_spec_replicas{namespace="onsale",deployment="queue-service"}
        values: 2x20 1x39
      - series: kube_deployment_status_replicas_available{namespace="onsale",deployment="queue-service"}
        values: 2x20 1x39
      - series: up{job="queue-service",instance="a"}
        values: 1x60
      - series: up{job="queue-service",instance="b"}
        values: 1x20 stale
      - series: kube_deployment_spec_replicas{namespace="other",deployment="shop"}
        values: 2x60
      - series: kube_deployment_status_replicas_available{namespace="other",deployment="shop"}
        values: 0x60
    alert_rule_test:
      - {alertname: OnsaleReplicaMissing, eval_time: 24m, exp_alerts: []}
      - alertname: OnsaleReplicaMissing
        eval_time: 50m
        exp_alerts:
          - exp_labels: {severity: ticket, job: edge}
            exp_annotations:
              summary: edge has fewer replicas than it should.
              runbook: docs/operating/runbook.md#onsalereplicamissing

  - interval: 30s
    input_series:
      - series: onsale_redis_connected{job="admitter"}
        values: 1x9 0x11
      - series: onsale_redis_shards_unreachable{job="booking-service"}
        values: 0x9 1x11
      - series: onsale_redis_failures_total{job="queue-service"}
        values: 0+2.5x7 20+290x1 600+300x10
    alert_rule_test:
      - {alertname: OnsaleRedisTrouble, eval_time: 4m, exp_alerts: []}
      - alertname: OnsaleRedisTrouble
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: page, job: queue-service}
            exp_annotations:
              summary: queue-service cannot reach Redis, or its commands fail.
              runbook: docs/operating/runbook.md#onsaleredistrouble
          - exp_labels: {severity: page, job: admitter}
            exp_annotations:
              summary: admitter cannot reach Redis, or its commands fail.
              runbook: docs/operating/runbook.md#onsaleredistrouble
          - exp_labels: {severity: page, job: booking-service}
            exp_annotations:
              summary: booking-service cannot reach Redis, or its commands fail.
              runbook: docs/operating/runbook.md#onsaleredistrouble

  - interval: 30s
    input_series:
      - series: onsale_http_requests_total{job="booking-service",route="POST /events/{id}/holds",status="201"}
        values: 0+300x20
      - series: onsale_http_requests_total{job="booking-service",route="POST /events/{id}/holds",status="503"}
        values: 0+5x7 40+60x12
      - series: onsale_http_requests_total{job="booking-service",route="GET /readyz",status="503"}
        values: 0+300x20
    alert_rule_test:
      - {alertname: OnsaleRequestsFailing, eval_time: 4m, exp_alerts: []}
      - alertname: OnsaleRequestsFailing
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: page, job: booking-service}
            exp_annotations:
              summary: booking-service fails over 5% of the fans' requests.
              runbook: docs/operating/runbook.md#onsalerequestsfailing

  - interval: 30s
    input_series:
      - series: onsale_http_request_duration_seconds_bucket{route="POST /events/{id}/holds",le="1"}
        values: 0+49.5x7 396+25x12
      - series: onsale_http_request_duration_seconds_bucket{route="POST /events/{id}/holds",le="2.5"}
        values: 0+50x20
      - series: onsale_http_request_duration_seconds_bucket{route="POST /events/{id}/holds",le="+Inf"}
        values: 0+50x20
    alert_rule_test:
      - {alertname: OnsaleRequestsSlow, eval_time: 4m, exp_alerts: []}
      - alertname: OnsaleRequestsSlow
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: ticket, route: "POST /events/{id}/holds"}
            exp_annotations:
              summary: One in twenty of POST /events/{id}/holds takes over a second.
              runbook: docs/operating/runbook.md#onsalerequestsslow

  - interval: 30s
    input_series:
      - series: onsale_http_requests_total{route="POST /events/{id}/queue",status="200"}
        values: 0+600x20
      - series: onsale_http_requests_total{route="POST /events/{id}/queue",status="429"}
        values: 0+100x7 800+3000x12
    alert_rule_test:
      - {alertname: OnsaleJoinsLimited, eval_time: 4m, exp_alerts: []}
      - alertname: OnsaleJoinsLimited
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations:
              summary: Over a fifth of the joins get 429.
              runbook: docs/operating/runbook.md#onsalejoinslimited

  - interval: 30s
    input_series:
      - series: onsale_loop_cpu_seconds_total{instance="a"}
        values: 0+22.5x7 180+28.5x12
    alert_rule_test:
      - {alertname: OnsaleReplicaBusy, eval_time: 4m, exp_alerts: []}
      - alertname: OnsaleReplicaBusy
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: ticket, instance: a}
            exp_annotations:
              summary: a is using nearly all of its one core.
              runbook: docs/operating/runbook.md#onsalereplicabusy

  - interval: 30s
    input_series:
      - series: onsale_postgres_refused_total{pool="orders"}
        values: 0x7 0+4.5x12
      - series: onsale_postgres_waits_total{pool="sale"}
        values: 0+300x20
      - series: onsale_postgres_wait_seconds_total{pool="sale"}
        values: 0+50x7 400+300x12
    alert_rule_test:
      - {alertname: OnsaleDatabaseSaturated, eval_time: 4m, exp_alerts: []}
      - alertname: OnsaleDatabaseSaturated
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: page, pool: orders}
            exp_annotations:
              summary: Queries of the pool orders wait long for a connection, or get none.
              runbook: docs/operating/runbook.md#onsaledatabasesaturated
          - exp_labels: {severity: page, pool: sale}
            exp_annotations:
              summary: Queries of the pool sale wait long for a connection, or get none.
              runbook: docs/operating/runbook.md#onsaledatabasesaturated

  - interval: 1m
    input_series:
      - series: onsale_admitter_leader{instance="a"}
        values: 1x4 0x5
      - series: onsale_admitter_leader{instance="b"}
        values: 0x10
    alert_rule_test:
      - {alertname: OnsaleNoAdmitter, eval_time: 4m, exp_alerts: []}
      - alertname: OnsaleNoAdmitter
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: No admitter leads, so nobody is called.
              runbook: docs/operating/runbook.md#onsalenoadmitter

  - interval: 1m
    input_series:
      - series: onsale_queue_held_back
        values: 0x4 5000x5
    alert_rule_test:
      - {alertname: OnsaleLineHeldBack, eval_time: 4m, exp_alerts: []}
      - alertname: OnsaleLineHeldBack
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: The line mostly stands still, because booking-service is overloaded or silent.
              runbook: docs/operating/runbook.md#onsalelineheldback

  - interval: 30s
    input_series:
      - series: onsale_http_requests_total{route="POST /webhooks/stripe",status="503"}
        values: 0x7 0+0.5x12
      - series: onsale_http_requests_total{route="POST /orders/{id}/confirm",status="200"}
        values: 0+25x20
      - series: onsale_http_requests_total{route="POST /orders/{id}/confirm",status="503"}
        values: 0 0 1x18
    alert_rule_test:
      - {alertname: OnsaleNoticesFailing, eval_time: 90s, exp_alerts: []}
      - {alertname: OnsaleNoticesFailing, eval_time: 4m, exp_alerts: []}
      - alertname: OnsaleNoticesFailing
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: Payment notices are failing.
              runbook: docs/operating/runbook.md#onsalenoticesfailing

  - interval: 30s
    input_series:
      - series: onsale_holds_total{outcome="created"}
        values: 0+50x24
      - series: onsale_payment_notices_total{outcome="applied"}
        values: 0+0.5x7 4x16
    alert_rule_test:
      - {alertname: OnsaleNoPayments, eval_time: 6m, exp_alerts: []}
      - alertname: OnsaleNoPayments
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: Fans hold places, but nobody pays.
              runbook: docs/operating/runbook.md#onsalenopayments

  - interval: 30s
    input_series:
      - series: onsale_stripe_calls_total{result="done"}
        values: 0+50x20
      - series: onsale_stripe_calls_total{result="broke"}
        values: 0+2.5x7 20+50x12
    alert_rule_test:
      - {alertname: OnsaleStripeFailing, eval_time: 4m, exp_alerts: []}
      - alertname: OnsaleStripeFailing
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: Over a fifth of the calls to Stripe fail or are held back.
              runbook: docs/operating/runbook.md#onsalestripefailing

  - interval: 30s
    input_series:
      - series: onsale_payment_notices_total{outcome="applied"}
        values: 0+50x20
      - series: onsale_payment_notices_total{outcome="refundDue"}
        values: 0+0.5x7 4+10x12
      - series: onsale_payment_notices_total{outcome="rehearsalRefund"}
        values: 0+10x20
    alert_rule_test:
      - {alertname: OnsalePaymentsBuyNothing, eval_time: 4m, exp_alerts: []}
      - alertname: OnsalePaymentsBuyNothing
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: Many payments end in a refund.
              runbook: docs/operating/runbook.md#onsalepaymentsbuynothing

  - interval: 1m
    input_series:
      - series: onsale_refund_age_seconds
        values: 86300+60x10
    alert_rule_test:
      - {alertname: OnsaleRefundsOverdue, eval_time: 6m, exp_alerts: []}
      - alertname: OnsaleRefundsOverdue
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations:
              summary: A refund has been due for over a day.
              runbook: docs/operating/runbook.md#onsalerefundsoverdue

  - interval: 1m
    input_series:
      - series: onsale_ballots_stuck
        values: 0 1x10
    alert_rule_test:
      - {alertname: OnsaleBallotStuck, eval_time: 4m, exp_alerts: []}
      - alertname: OnsaleBallotStuck
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: A ballot cannot get to its draw.
              runbook: docs/operating/runbook.md#onsaleballotstuck

  - interval: 1m
    input_series:
      - series: onsale_reversals_flagged
        values: 0 1x40
    alert_rule_test:
      - {alertname: OnsaleReversalsFlagged, eval_time: 29m, exp_alerts: []}
      - alertname: OnsaleReversalsFlagged
        eval_time: 32m
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations:
              summary: Money was taken back, and no void ticket answers for it.
              runbook: docs/operating/runbook.md#onsalereversalsflagged

  - interval: 1m
    input_series:
      - series: onsale_audit_problems{event="summer"}
        values: 0x4 2x5
      - series: onsale_audit_problems{event="winter"}
        values: 0x10
    alert_rule_test:
      - {alertname: OnsaleAuditProblems, eval_time: 4m, exp_alerts: []}
      - alertname: OnsaleAuditProblems
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: page, event: summer}
            exp_annotations:
              summary: The books of summer do not add up.
              runbook: docs/operating/runbook.md#onsaleauditproblems

  - interval: 1m
    input_series:
      - series: onsale_audits_total{result="failed",instance="a"}
        values: 0x25 1x25 2x25 3x25
      - series: onsale_audits_total{result="failed",instance="b"}
        values: 0x25 1x77
      - series: onsale_audits_total{result="failed",instance="c"}
        values: 0x25 1x77
    alert_rule_test:
      - {alertname: OnsaleAuditFailing, eval_time: 30m, exp_alerts: []}
      - alertname: OnsaleAuditFailing
        eval_time: 80m
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations:
              summary: The background audit keeps failing.
              runbook: docs/operating/runbook.md#onsaleauditfailing

  - interval: 1m
    input_series:
      - series: onsale_audit_warnings
        values: 0x4 1x5
    alert_rule_test:
      - {alertname: OnsaleStandbyNotSynchronous, eval_time: 6m, exp_alerts: []}
      - alertname: OnsaleStandbyNotSynchronous
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: A failover of PostgreSQL could lose payments.
              runbook: docs/operating/runbook.md#onsalestandbynotsynchronous

  - interval: 1m
    input_series:
      - series: onsale_outbox_age_seconds{instance="a"}
        values: 1x4 61+60x5
      - series: onsale_outbox_age_seconds{instance="b"}
        values: 40x10
    alert_rule_test:
      - {alertname: OnsaleOutboxStuck, eval_time: 4m, exp_alerts: []}
      - alertname: OnsaleOutboxStuck
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: Paid orders have waited over a minute to reach Kafka.
              runbook: docs/operating/runbook.md#onsaleoutboxstuck

  - interval: 1m
    input_series:
      - series: onsale_database_unconfirmed{job="booking-service",instance="a"}
        values: 0 0 1 1
    alert_rule_test:
      - {alertname: OnsaleDatabaseUnconfirmed, eval_time: 1m, exp_alerts: []}
      - alertname: OnsaleDatabaseUnconfirmed
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: The database has gone back in time or is a copy, so the sale is stopped.
              runbook: docs/operating/runbook.md#onsaledatabaseunconfirmed

  - interval: 1m
    input_series:
      - series: onsale_unfinished_age_seconds{job="booking-service",instance="a"}
        values: 0 25 0 60+60x5
    alert_rule_test:
      - {alertname: OnsaleOrdersUnfinished, eval_time: 4m, exp_alerts: []}
      - alertname: OnsaleOrdersUnfinished
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: Orders have waited over two minutes for their codes or a mail.
              runbook: docs/operating/runbook.md#onsaleordersunfinished

  - interval: 30s
    input_series:
      - series: onsale_consumer_lag{job="ticket-service",instance="a"}
        values: 3x21
      - series: onsale_messages_total{job="ticket-service",instance="a",outcome="done"}
        values: 0+4.5x7 36x12
      - series: onsale_messages_total{job="ticket-service",instance="a",outcome="parked"}
        values: 0x20
      - series: onsale_consumer_lag{job="ticket-service",instance="b"}
        values: 3x21
      - series: onsale_messages_total{job="ticket-service",instance="b",outcome="done"}
        values: 0+4.5x20
      - series: onsale_consumer_lag{job="email-service"}
        values: 4000x9 9000x11
      - series: onsale_messages_total{job="email-service"}
        values: 0+4.5x20
      - series: onsale_consumer_partitions{job="unassigned"}
        values: 3x9 0x11
    alert_rule_test:
      - {alertname: OnsaleConsumerBehind, eval_time: 4m, exp_alerts: []}
      - alertname: OnsaleConsumerBehind
        eval_time: 9m
        exp_alerts:
          - exp_labels: {severity: page, job: ticket-service}
            exp_annotations:
              summary: ticket-service is far behind Kafka, or stands still.
              runbook: docs/operating/runbook.md#onsaleconsumerbehind
          - exp_labels: {severity: page, job: email-service}
            exp_annotations:
              summary: email-service is far behind Kafka, or stands still.
              runbook: docs/operating/runbook.md#onsaleconsumerbehind
          - exp_labels: {severity: page, job: unassigned}
            exp_annotations:
              summary: unassigned is far behind Kafka, or stands still.
              runbook: docs/operating/runbook.md#onsaleconsumerbehind

  - interval: 1m
    input_series:
      - series: onsale_mail_age_seconds
        values: 0x4 700x6 0x10
      - series: onsale_smtp_paused
        values: 0x14 1x6
    alert_rule_test:
      - {alertname: OnsaleMailLate, eval_time: 9m, exp_alerts: []}
      - alertname: OnsaleMailLate
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations:
              summary: Mail is late, or the SMTP server fails.
              runbook: docs/operating/runbook.md#onsalemaillate
      - alertname: OnsaleMailLate
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations:
              summary: Mail is late, or the SMTP server fails.
              runbook: docs/operating/runbook.md#onsalemaillate

  - interval: 1m
    input_series:
      - series: onsale_mail_bulk_backlog
        values: 5000x40
      - series: onsale_mails_total{outcome="sent"}
        values: 0+10x20 200x19
    alert_rule_test:
      - {alertname: OnsaleMailLate, eval_time: 25m, exp_alerts: []}
      - alertname: OnsaleMailLate
        eval_time: 38m
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations:
              summary: Mail is late, or the SMTP server fails.
              runbook: docs/operating/runbook.md#onsalemaillate

  - interval: 1m
    input_series:
      - series: onsale_parked
        values: 0 0 1x8
    alert_rule_test:
      - {alertname: OnsaleWorkParked, eval_time: 6m, exp_alerts: []}
      - alertname: OnsaleWorkParked
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations:
              summary: Messages or mails wait for the operator.
              runbook: docs/operating/runbook.md#onsaleworkparked
