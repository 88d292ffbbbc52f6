{{/* Short enough for a StatefulSet, whose name with a column and a revision must fit a label. */}}
{{- define "freshet.name" -}}
{{- $name := ternary .Release.Name (printf "%s-freshet" .Release.Name) (contains "freshet" .Release.Name) -}}
{{- if gt (len $name) 40 -}}
{{- printf "%s-%s" (trunc 33 $name | trimSuffix "-") (sha256sum $name | trunc 6) -}}
{{- else -}}
{{- $name -}}
{{- end -}}
{{- end -}}

{{/* Takes `root`, and optionally `component` and `column`. */}}
{{- define "freshet.selector" -}}
app.kubernetes.io/name: freshet
app.kubernetes.io/instance: {{ .root.Release.Name | quote }}
{{- with .component }}
app.kubernetes.io/component: {{ . }}
{{- end }}
{{- if hasKey . "column" }}
freshet/column: {{ .column | quote }}
{{- end }}
{{- end -}}

{{- define "freshet.labels" -}}
{{ include "freshet.selector" . }}
app.kubernetes.io/version: {{ .root.Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .root.Release.Service }}
{{- end -}}
