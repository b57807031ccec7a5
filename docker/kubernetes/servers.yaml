# Gives each server a name of its own, which it keeps while it drains and is not ready.
apiVersion: v1
kind: Service
metadata:
  name: servers
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: { app.kubernetes.io/name: placewire }
  ports: [{ name: http, port: 8765 }]
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: placewire
spec:
  # As many as haproxy.cfg and proxy.yaml list.
  replicas: 3
  serviceName: servers
  podManagementPolicy: Parallel
  selector:
    matchLabels: { app.kubernetes.io/name: placewire }
  template:
    metadata:
      labels: { app.kubernetes.io/name: placewire }
    spec:
      # Longer than limits.retire_seconds.
      terminationGracePeriodSeconds: 3630
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      tolerations:
        - { key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }
      containers:
        - name: server
          image: placewire
          args:
            - serve
            - --listen=0.0.0.0:8765
            - --config=/etc/placewire/config.json
            - --server-id=server$(POD_INDEX)
            - --no-banner
          env:
            - name: POD_INDEX
              valueFrom:
                fieldRef: { fieldPath: "metadata.labels['apps.kubernetes.io/pod-index']" }
          ports: [{ name: http, containerPort: 8765 }]
          resources:
            requests: { cpu: "4", memory: 32Gi }
            # amd.com/gpu for the rocm image.
            limits: { memory: 32Gi, nvidia.com/gpu: 1 }
          # A pod that is replaced keeps its sessions. The hook ends with the server.
          lifecycle:
            preStop:
              exec: { command: [sh, -c, "kill -USR1 1; sleep infinity"] }
          startupProbe:
            httpGet: { path: /health, port: http }
            terminationGracePeriodSeconds: 10
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: { path: /health, port: http }
            periodSeconds: 2
            timeoutSeconds: 2
          # The kubelet stops this probe when a pod begins to end, so a drain's 503 does no harm.
          livenessProbe:
            httpGet: { path: /health, port: http }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
            terminationGracePeriodSeconds: 10
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: config, mountPath: /etc/placewire, readOnly: true }
            - { name: tokens, mountPath: /etc/placewire-tokens, readOnly: true }
            - { name: scratch, mountPath: /tmp }
      volumes:
        - name: config
          configMap: { name: placewire }
        - name: tokens
          secret: { secretName: placewire-tokens, defaultMode: 0440 }
        - name: scratch
          emptyDir: {}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: placewire
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: placewire }
---
# Tokens are not encrypted behind the proxy, so only it and the metrics' scraper get there.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: placewire
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: placewire }
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{ port: http }]
      from:
        - podSelector:
            matchLabels: { app.kubernetes.io/name: placewire-proxy }
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: monitoring }
