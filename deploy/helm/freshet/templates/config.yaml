apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "freshet.name" . }}
  labels: {{ include "freshet.labels" (dict "root" .) | nindent 4 }}
data:
  freshet.toml: {{ include "freshet.config" . | toJson }}
