{{- $feeder := dict "component" "feeder" "values" .Values.feeders "port" 7481 "checksum" (include "freshet.checksum" .) }}
{{- $_ := set $feeder "command" (list "freshet-feeder" "--listen=:7481" "--advertise=$(POD_NAME):7481" "--interface=$(POD_IP)") }}
{{- $worker := dict "component" "worker" "values" .Values.workers "port" 7482 }}
{{- $_ := set $worker "checksum" (printf "%s%s" (include "freshet.userConfig" .) (toJson .Values.cluster) | sha256sum) }}
{{- $_ := set $worker "command" (list "freshet-worker" "--listen=:7482") }}
{{- range $it := list $feeder $worker }}
{{- $_ := set $it "root" $ }}
{{- $_ := set $it "name" $it.component }}
{{- $_ := set $it "object" (printf "%s-%s" (include "freshet.name" $) $it.component) }}
{{- $_ := set $it "command" (concat $it.command ($it.values.args | default list)) }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $it.object }}
  labels: {{ include "freshet.labels" $it | nindent 4 }}
spec:
  replicas: {{ int $it.values.replicas }}
  minReadySeconds: 2
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: {{ include "freshet.selector" $it | nindent 6 }}
  template:
    {{- include "freshet.pod" $it | nindent 4 }}
      containers:
        - {{ include "freshet.container" $it | indent 10 | trim }}
---
{{ include "freshet.disruptionBudget" $it }}
{{- end }}
