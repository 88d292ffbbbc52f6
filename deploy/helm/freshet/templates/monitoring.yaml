{{- $values := .Values.monitoring }}
{{- $name := include "freshet.name" . }}
{{- $labels := merge (include "freshet.labels" (dict "root" .) | fromYaml) $values.labels }}
{{- if $values.podMonitor }}
{{- if not (or $values.adminKey.secret .Values.nodes.allowAnonymous) }}
{{- fail "a node's /metrics needs a key with admin = true: set monitoring.adminKey" }}
{{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ $name }}
  labels: {{ toJson $labels }}
spec:
  selector:
    matchLabels: {{ include "freshet.selector" (dict "root" .) | nindent 6 }}
  podMetricsEndpoints:
    - port: metrics
    - port: http
      {{- with $values.adminKey.secret }}
      authorization:
        credentials: { name: {{ quote . }}, key: {{ quote $values.adminKey.key }} }
      {{- end }}
      {{- with .Values.nodes.tlsSecret }}
      scheme: https
      tlsConfig:
        serverName: {{ $name }}.{{ $.Release.Namespace }}.svc
        ca: { secret: { name: {{ quote . }}, key: ca.crt } }
      {{- end }}
{{- end }}
{{- if $values.rules }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $name }}
  labels: {{ toJson $labels }}
spec: {{ .Files.Get "monitoring/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if $values.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-dashboard
  labels: {{ merge (dict "grafana_dashboard" "1") $labels | toJson }}
data:
  freshet.json: {{ .Files.Get "monitoring/dashboard.json" | toJson }}
{{- end }}
