{{- if .Values.networkPolicy.enabled }}
{{- $policy := .Values.networkPolicy }}
{{- $pods := dict }}
{{- range list "" "node" "feeder" }}
{{- $labels := include "freshet.selector" (dict "root" $ "component" .) | fromYaml }}
{{- $_ := set $pods (. | default "all") (list (dict "podSelector" (dict "matchLabels" $labels))) }}
{{- end }}
{{- range $component := list "node" "feeder" "worker" }}
{{- $it := dict "root" $ "component" $component }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "freshet.name" $ }}-{{ $component }}
  labels: {{ include "freshet.labels" $it | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{ include "freshet.selector" $it | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    {{- if eq $component "node" }}
    - from: {{ concat $pods.all $policy.clients $policy.monitoring | toJson }}
      ports: [{ port: 7480 }]
    # Updates come to whichever port the node's NAKs left from.
    - from: {{ toJson $pods.feeder }}
      ports: [{ protocol: UDP }]
    {{- else if eq $component "feeder" }}
    - from: {{ toJson $pods.node }}
      ports: [{ protocol: UDP, port: 7471 }]
    {{- end }}
    {{- if and (ne $component "node") $policy.monitoring }}
    - from: {{ toJson $policy.monitoring }}
      ports: [{ port: metrics }]
    {{- end }}
{{- end }}
{{- end }}
