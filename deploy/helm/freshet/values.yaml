# docs/kubernetes.md explains these.

image:
  repository: freshet
  tag: "" # the chart's appVersion
  pullPolicy: IfNotPresent
  pullSecrets: []

# Into how many parts the documents are split, and how many nodes hold each.
columns: 1
replicas: 2

# The text of freshet.toml, without [primary], [searchdb] and [cluster]: --set-file config=freshet.toml
config: ""
# Further keys of [cluster], such as `encrypt` or `datagram_bytes`.
cluster: {}
logFormat: json

# The Secrets that hold the databases' URLs. Without a search DB of its own, the primary serves as that.
primary: { secret: "", key: url }
searchdb: { secret: "", key: url }

# nodes, feeders, workers and hooks each also take:
#   secrets   what ${NAME} in the config stands for, such as `ADMIN_KEY: {secret: freshet, key: admin}`
#   args      further options of the program
#   tag       another tag of the image
#   env, resources, volumes, volumeMounts, nodeSelector, tolerations, affinity, priorityClassName, podAnnotations,
#   podLabels, serviceAccountName
nodes:
  allowAnonymous: false
  tlsSecret: "" # of type kubernetes.io/tls
  persistence: { enabled: true, size: 10Gi, storageClass: "" }
  # How long a node goes on answering after it has been taken out of the Service.
  drainSeconds: 5
  resources:
    requests: { cpu: 500m, memory: 512Mi }

feeders:
  replicas: 2
  resources:
    requests: { cpu: 250m, memory: 384Mi }

workers:
  replicas: 2
  resources:
    requests: { cpu: 50m, memory: 64Mi }

hooks:
  # The URLs of a role that owns the tables, where the running processes' role does not; and that role's name.
  primary: { secret: "", key: url }
  searchdb: { secret: "", key: url }
  grant: ""
  deadlineSeconds: 3600
  resources:
    requests: { cpu: 50m, memory: 64Mi }

service: { type: ClusterIP, port: 7480, annotations: {} }

# On OpenShift, set the three numbers to null.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  seccompProfile: { type: RuntimeDefault }

# The pods of a column, the feeders and the workers are each spread over these.
spread:
  topologyKeys: [kubernetes.io/hostname, topology.kubernetes.io/zone]
  whenUnsatisfiable: ScheduleAnyway

networkPolicy:
  enabled: true
  # Who may search: by default, every pod of the namespace.
  clients: [{ podSelector: {} }]
  # Who may read /metrics.
  monitoring: []

monitoring:
  podMonitor: false # this and `rules` need the Prometheus Operator
  rules: false
  dashboard: false # a ConfigMap for Grafana's sidecar
  labels: {} # by which your Prometheus selects them
  adminKey: { secret: "", key: "" } # for the nodes' /metrics
