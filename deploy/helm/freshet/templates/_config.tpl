{{/* The user's config, with the certificate's files under [http]. */}}
{{- define "freshet.userConfig" -}}
{{- $config := required "give the text of freshet.toml: --set-file config=freshet.toml" .Values.config -}}
{{- $config = $config | trimPrefix "\ufeff" | replace "\r\n" "\n" -}}
{{- range list "primary" "searchdb" "cluster" -}}
  {{- if regexMatch (printf "(?m)^[ \\t]*\\[[ \\t]*%s[ \\t]*\\]" .) $config -}}
    {{- fail (printf "take [%s] out of the config: the chart's value `%s` stands for it" . .) -}}
  {{- end -}}
{{- end -}}
{{- if not (or .Values.nodes.allowAnonymous (regexMatch "(?m)^[ \\t]*\\[?[ \\t]*keys[ \\t]*[.=\\]]" $config)) -}}
  {{- fail "the config has no [keys]: define one, or set nodes.allowAnonymous" -}}
{{- end -}}
{{- if .Values.nodes.tlsSecret -}}
  {{- $header := "(?m)^[ \\t]*\\[[ \\t]*http[ \\t]*\\].*$" -}}
  {{- $http := "[http]\ntls_cert = \"/run/tls/tls.crt\"\ntls_key = \"/run/tls/tls.key\"" -}}
  {{- $config = ternary (regexReplaceAll $header $config $http) (printf "%s\n%s" $config $http) (regexMatch $header $config) -}}
{{- end -}}
{{- $config -}}
{{- end -}}

{{- define "freshet.config" -}}
{{ include "freshet.userConfig" . }}

[cluster]
columns = {{ int .Values.columns }}
transport = "unicast"
feeder_port = 7471
{{- range $key, $value := .Values.cluster }}
{{- if has $key (list "columns" "transport" "interface" "feeder_port") }}
{{- fail (printf "the chart sets cluster.%s itself" $key) }}
{{- end }}
{{ $key }} = {{ toJson $value }}
{{- end }}
{{ end -}}

{{/*
Restarts nodes and feeders when it changes. It leaves out the number of columns and the sections that reach them through
the databases, or not at all.
*/}}
{{- define "freshet.checksum" -}}
{{- $read := list (toJson .Values.cluster) -}}
{{- range regexSplit "(?m)^\\[+" (include "freshet.userConfig" .) -1 -}}
  {{- if not (regexMatch "^(collections|events|consumers|alerts|jobs)[.\\]]" .) -}}
    {{- $read = append $read (trim .) -}}
  {{- end -}}
{{- end -}}
{{- join "\n" $read | sha256sum -}}
{{- end -}}
