{{/*
The variables that a component reads from files, as JSON. Takes `root`, `component` and `values`.
A node is not given the primary's URL.
*/}}
{{- define "freshet.secrets" -}}
{{- $all := .root.Values -}}
{{- $_ := required "name the Secret with the primary's URL: --set primary.secret=NAME" $all.primary.secret -}}
{{- $primary := $all.primary -}}
{{- $searchdb := $all.searchdb -}}
{{- $secrets := deepCopy (.values.secrets | default dict) -}}
{{- if eq .component "hook" -}}
  {{- if $all.hooks.primary.secret }}{{ $primary = $all.hooks.primary }}{{ end -}}
  {{- if $all.hooks.searchdb.secret }}{{ $searchdb = $all.hooks.searchdb }}{{ end -}}
  {{- range list $all.nodes $all.feeders $all.workers -}}
    {{- $secrets = merge $secrets (deepCopy (.secrets | default dict)) -}}
  {{- end -}}
{{- end -}}
{{- $_ := set $secrets "FRESHET_SEARCHDB_URL" (ternary $searchdb $primary (not (empty $searchdb.secret))) -}}
{{- if ne .component "node" }}{{ $_ := set $secrets "FRESHET_PRIMARY_URL" $primary }}{{ end -}}
{{- toJson $secrets -}}
{{- end -}}

{{/* Takes `root`, `component`, `values`, `name` and `command`; a server also `port`. */}}
{{- define "freshet.container" -}}
{{- $all := .root.Values -}}
name: {{ .name }}
image: "{{ $all.image.repository }}:{{ .values.tag | default $all.image.tag | default .root.Chart.AppVersion }}"
imagePullPolicy: {{ $all.image.pullPolicy }}
args: {{ toJson .command }}
env:
  - { name: POD_NAME, valueFrom: { fieldRef: { fieldPath: metadata.name } } }
  - { name: POD_IP, valueFrom: { fieldRef: { fieldPath: status.podIP } } }
  - { name: FRESHET_LOG_FORMAT, value: {{ $all.logFormat }} }
  {{- range $name, $_ := include "freshet.secrets" . | fromJson }}
  - { name: {{ $name }}_FILE, value: /run/freshet/{{ $name }} }
  {{- end }}
  {{- range .values.env }}
  - {{ toJson . }}
  {{- end }}
resources: {{ toJson (.values.resources | default dict) }}
securityContext:
  readOnlyRootFilesystem: true
  allowPrivilegeEscalation: false
  capabilities: { drop: [ALL] }
terminationMessagePolicy: FallbackToLogsOnError
volumeMounts:
  - { name: config, mountPath: /etc/freshet, readOnly: true }
  - { name: secrets, mountPath: /run/freshet, readOnly: true }
  - { name: tmp, mountPath: /tmp }
  {{- if eq .component "node" }}
  - { name: checkpoints, mountPath: /var/lib/freshet }
  {{- if .values.tlsSecret }}
  - { name: tls, mountPath: /run/tls, readOnly: true }
  {{- end }}
  {{- end }}
  {{- range .values.volumeMounts }}
  - {{ toJson . }}
  {{- end }}
{{- if .port }}
ports:
  - { name: {{ ternary "http" "metrics" (eq .component "node") }}, containerPort: {{ .port }} }
  {{- if eq .component "feeder" }}
  - { name: naks, containerPort: 7471, protocol: UDP }
  {{- end }}
# /healthz needs no database, so an outage of one restarts nothing.
livenessProbe:
  httpGet: { path: /healthz, port: {{ .port }} }
  periodSeconds: 10
  timeoutSeconds: 5
  failureThreshold: 6
readinessProbe:
  httpGet: { path: {{ ternary "/readyz" "/healthz" (eq .component "node") }}, port: {{ .port }} }
  periodSeconds: 2
  timeoutSeconds: 2
{{- end }}
{{- end -}}

{{/* A pod's template up to its containers. Takes `root`, `component`, `values`; a server also `checksum`. */}}
{{- define "freshet.pod" -}}
{{- $all := .root.Values -}}
metadata:
  labels:
    {{- include "freshet.labels" . | nindent 4 }}
    {{- with .values.podLabels }}{{ toYaml . | nindent 4 }}{{ end }}
  annotations:
    {{- with .checksum }}
    freshet/config: {{ quote . }}
    {{- end }}
    {{- with .values.podAnnotations }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  automountServiceAccountToken: false
  enableServiceLinks: false
  securityContext: {{ toJson $all.podSecurityContext }}
  {{- with $all.image.pullSecrets }}
  imagePullSecrets: {{ toJson . }}
  {{- end }}
  {{- range $key, $value := pick .values "nodeSelector" "tolerations" "affinity" "priorityClassName" "serviceAccountName" }}
  {{ $key }}: {{ toJson $value }}
  {{- end }}
  {{- if ne .component "hook" }}
  topologySpreadConstraints:
    {{- range $all.spread.topologyKeys }}
    - topologyKey: {{ . }}
      maxSkew: 1
      whenUnsatisfiable: {{ $all.spread.whenUnsatisfiable }}
      labelSelector:
        matchLabels: {{ include "freshet.selector" $ | nindent 10 }}
    {{- end }}
  {{- end }}
  volumes:
    - name: config
      configMap: { name: {{ .configMap | default (include "freshet.name" .root) }} }
    - name: secrets
      projected:
        defaultMode: 288 # 0440
        sources:
          {{- range $name, $from := include "freshet.secrets" . | fromJson }}
          - secret:
              name: {{ required (printf "secrets.%s needs `secret`" $name) $from.secret | quote }}
              items: [{ key: {{ $from.key | default $name | quote }}, path: {{ $name }} }]
          {{- end }}
    - { name: tmp, emptyDir: {} }
    {{- if eq .component "node" }}
    {{- if not .values.persistence.enabled }}
    - { name: checkpoints, emptyDir: {} }
    {{- end }}
    {{- with .values.tlsSecret }}
    - { name: tls, secret: { secretName: {{ quote . }}, defaultMode: 288 } }
    {{- end }}
    {{- end }}
    {{- range .values.volumes }}
    - {{ toJson . }}
    {{- end }}
{{- end -}}

{{/* Takes `root`, `component` and `object`, its name; a column's also `column`. */}}
{{- define "freshet.disruptionBudget" -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ .object }}
  labels: {{ include "freshet.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{ include "freshet.selector" . | nindent 6 }}
{{- end -}}

{{/* A hook's spec up to its containers. */}}
{{- define "freshet.job" -}}
activeDeadlineSeconds: {{ int .values.deadlineSeconds }}
backoffLimit: 3
podFailurePolicy:
  rules:
    # A wrong config does not get better by retrying.
    - action: FailJob
      onExitCodes: { operator: In, values: [2] }
template:
  {{- include "freshet.pod" . | nindent 2 }}
    restartPolicy: Never
{{- end -}}
