{{- $nodes := dict "root" . "component" "node" }}
apiVersion: v1
kind: Service
metadata:
  name: {{ include "freshet.name" . }}
  labels: {{ include "freshet.labels" $nodes | nindent 4 }}
  annotations: {{ toJson .Values.service.annotations }}
spec:
  type: {{ .Values.service.type }}
  selector: {{ include "freshet.selector" $nodes | nindent 4 }}
  ports:
    - { name: http, port: {{ int .Values.service.port }}, targetPort: http }
---
# Names each node, for clients that spread their requests themselves.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "freshet.name" . }}-nodes
  labels: {{ include "freshet.labels" $nodes | nindent 4 }}
spec:
  clusterIP: None
  selector: {{ include "freshet.selector" $nodes | nindent 4 }}
  ports:
    - { name: http, port: 7480 }
