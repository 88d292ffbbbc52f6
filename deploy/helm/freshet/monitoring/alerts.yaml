# Prometheus alert rules. docs/operations.md says what each signal means.
groups:
  - name: freshet-search
    rules:
      - alert: FreshetStale
        expr: max by (job, collection) (freshet_lag_seconds) > 10
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "A node's copy of {{ $labels.collection }} is more than 10 s behind the primary."
      - alert: FreshetSearchesFail
        expr: >-
          sum by (job) (rate(freshet_http_requests_total{status=~"5..", route!~"ready|peer_.*"}[5m]))
          / sum by (job) (rate(freshet_http_requests_total{route!~"ready|health|metrics|peer_.*"}[5m])) > 0.01
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests fail: overload, timeouts or a column without a node."
      - alert: FreshetSearchesSlow
        expr: >-
          histogram_quantile(0.99, sum by (job, le) (rate(freshet_http_request_seconds_bucket{route="search"}[5m]))) > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "One search in a hundred takes more than a second."
      - alert: FreshetNodeNotReady
        expr: freshet_ready == 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Node {{ $labels.instance }} is still loading, or waits for init or the first scan."
      - alert: FreshetSearchDbUnreadable
        expr: freshet_searchdb_up == 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "Node {{ $labels.instance }} cannot read the search DB."
      - alert: FreshetNoDatagrams
        expr: freshet_subscribe_degraded > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "No datagrams reach node {{ $labels.instance }}, which follows the log."

  - name: freshet-feeder
    rules:
      - alert: FreshetNoFeeder
        expr: sum by (job) (freshet_feeder_active) == 0 or absent(freshet_feeder_active)
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "No feeder is active: search is getting stale, and the outbox grows."
      - alert: FreshetCollectionStalled
        expr: max by (job, collection) (freshet_feeder_stalled) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Collection {{ $labels.collection }} is stalled. `freshetctl status` says why."
      - alert: FreshetRowsSetAside
        expr: max by (job, collection) (freshet_feeder_set_aside_rows) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} rows of {{ $labels.collection }} cannot be indexed."
      - alert: FreshetDrift
        expr: sum by (job, collection) (increase(freshet_feeder_drift_total[1h])) > 0
        labels: { severity: warning }
        annotations:
          summary: "The audit found changes to {{ $labels.collection }} that capture missed."
      - alert: FreshetCompactionFails
        expr: sum by (job) (increase(freshet_compaction_failures_total[10m])) > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "The log is not being compacted, so the search DB grows."

  - name: freshet-worker
    rules:
      - alert: FreshetNoWorker
        expr: count by (job) (max_over_time(freshet_events_queued[6h])) unless count by (job) (freshet_events_queued)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "No worker reports on the queues any more: events pile up, and no job runs."
      - alert: FreshetConsumerBehind
        expr: max by (job, consumer) (freshet_events_oldest_age_seconds) > 300
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Consumer {{ $labels.consumer }} is {{ $value | humanizeDuration }} behind."
      - alert: FreshetDeadLetters
        expr: max by (job, consumer) (freshet_events_dead) > 0
        labels: { severity: warning }
        annotations:
          summary: "Consumer {{ $labels.consumer }} has dead letters. `freshetctl events dead` lists them."
      - alert: FreshetSavedSearchesBehind
        expr: max by (job, name) (freshet_alert_lag_seconds) > 60
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "The saved searches of {{ $labels.name }} are {{ $value | humanizeDuration }} behind."
      - alert: FreshetJobFails
        # A series begins with the first failure, which increase() does not see.
        expr: >-
          sum by (job, name) (increase(freshet_job_attempts_total{outcome="failed"}[15m]) > 0
          or freshet_job_attempts_total{outcome="failed"} unless freshet_job_attempts_total offset 15m) > 0
        labels: { severity: warning }
        annotations:
          summary: "Job {{ $labels.name }} has failed. `freshetctl jobs` says why."
