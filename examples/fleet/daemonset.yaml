# Probes each node, and gives the answers to Node Feature Discovery as labels.
# Build the image from Debian and hwquirk's .deb. Give the pod the limits that your CI pods have.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: hwquirk
spec:
  selector:
    matchLabels: { app: hwquirk }
  template:
    metadata:
      labels: { app: hwquirk }
    spec:
      automountServiceAccountToken: false
      containers:
        - name: hwquirk
          image: hwquirk:0.1.1
          # The cache makes each later turn cheap, and notices a new driver.
          command: [sh, -c, "while hwquirk export --format nfd -o /features.d/hwquirk; do sleep 3600; done"]
          env:
            - { name: HWQUIRK_CACHE_DIR, value: /cache }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: features, mountPath: /features.d }
            - { name: cache, mountPath: /cache }
      volumes:
        - name: features
          hostPath: { path: /etc/kubernetes/node-feature-discovery/features.d, type: DirectoryOrCreate }
        - name: cache
          emptyDir: {}
