{{- $name := include "freshet.name" . }}
{{- $values := .Values.nodes }}
{{- range $column := until (int .Values.columns) }}
{{- $command := list "freshet-node" (printf "--column=%d" $column) "--listen=:7480" "--advertise=$(POD_NAME):7480" "--interface=$(POD_IP)" "--data-dir=/var/lib/freshet/node" }}
{{- if $values.allowAnonymous }}{{ $command = append $command "--allow-anonymous" }}{{ end }}
{{- $it := dict "root" $ "component" "node" "name" "node" "values" $values "column" $column "port" 7480 }}
{{- $_ := set $it "object" (printf "%s-column-%d" $name $column) }}
{{- $_ := set $it "command" (concat $command ($values.args | default list)) }}
{{- $_ := set $it "checksum" (include "freshet.checksum" $) }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $it.object }}
  labels: {{ include "freshet.labels" $it | nindent 4 }}
spec:
  replicas: {{ int $.Values.replicas }}
  serviceName: {{ $name }}-nodes
  podManagementPolicy: Parallel
  # The other nodes must have heard that one is back before the next goes.
  minReadySeconds: 5
  selector:
    matchLabels: {{ include "freshet.selector" $it | nindent 6 }}
  template:
    {{- include "freshet.pod" $it | nindent 4 }}
      terminationGracePeriodSeconds: {{ add $values.drainSeconds 60 }}
      containers:
        - {{ include "freshet.container" $it | indent 10 | trim }}
          lifecycle:
            preStop:
              exec: { command: [sleep, {{ quote $values.drainSeconds }}] }
  {{- if $values.persistence.enabled }}
  # Checkpoints are a cache.
  persistentVolumeClaimRetentionPolicy: { whenDeleted: Delete, whenScaled: Delete }
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: { name: checkpoints }
      spec:
        accessModes: [ReadWriteOnce]
        resources: { requests: { storage: {{ $values.persistence.size }} } }
        {{- with $values.persistence.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
  {{- end }}
---
{{ include "freshet.disruptionBudget" $it }}
{{- end }}
