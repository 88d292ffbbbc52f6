{{- /*
`init` comes before any new program runs, and `apply` once they all do. `resize` must come before the StatefulSets change:
a column may go only when nothing reads it, and a new column's nodes, which --wait waits for, need a build to load.
*/}}
{{- $name := include "freshet.name" . }}
{{- $values := .Values.hooks }}
{{- $it := dict "root" . "component" "hook" "values" $values "configMap" (printf "%s-hooks" $name) }}
{{- $options := $values.args | default list }}
{{- with $values.grant }}{{ $options = append $options (printf "--grant=%s" .) }}{{ end }}
{{- $before := "pre-install,pre-upgrade,pre-rollback" }}
{{- $after := "post-install,post-upgrade,post-rollback" }}
# The release's own ConfigMap is not there yet, or a kubelet may still have the old one.
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $it.configMap }}
  labels: {{ include "freshet.labels" $it | nindent 4 }}
  annotations:
    helm.sh/hook: {{ $before }},{{ $after }}
    helm.sh/hook-weight: "-1"
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
data:
  freshet.toml: {{ include "freshet.config" . | toJson }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}-init
  labels: {{ include "freshet.labels" $it | nindent 4 }}
  annotations:
    helm.sh/hook: {{ $before }}
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  {{- include "freshet.job" $it | nindent 2 }}
      initContainers:
        - {{ include "freshet.container" (merge (dict "name" "init" "command" (concat (list "freshetctl" "init") $options)) $it) | indent 10 | trim }}
      containers:
        - {{ include "freshet.container" (merge (dict "name" "resize" "command" (list "freshetctl" "resize")) $it) | indent 10 | trim }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}-apply
  labels: {{ include "freshet.labels" $it | nindent 4 }}
  annotations:
    helm.sh/hook: {{ $after }}
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  {{- include "freshet.job" $it | nindent 2 }}
      containers:
        - {{ include "freshet.container" (merge (dict "name" "apply" "command" (concat (list "freshetctl" "apply") (without $options "--allow-publication" "--take-over"))) $it) | indent 10 | trim }}
