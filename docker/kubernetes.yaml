# Workers for a Kafka that you already run. Set the image and the settings, then:
#
#   kubectl create secret generic kakite-kafka --from-file=password=FILE
#   kubectl apply -f docker/kubernetes.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: kakite
spec:
  # Workers beyond the input's number of partitions stand by.
  replicas: 2
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: kakite
  template:
    metadata:
      labels: *labels
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
    spec:
      automountServiceAccountToken: false
      # A Service named kakite would otherwise add KAKITE_* variables of its own.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: worker
          image: registry.example.com/kakite:0.1.0
          env:
            - { name: KAKITE_BOOTSTRAP_SERVERS, value: "kafka.example.com:9093" }
            - { name: KAKITE_INPUT_TOPIC, value: reviews }
            - { name: KAKITE_OUTPUT_TOPIC, value: reviews-enriched }
            - { name: KAKITE_SECURITY_PROTOCOL, value: SASL_SSL }
            - { name: KAKITE_SASL_MECHANISM, value: SCRAM-SHA-512 }
            - { name: KAKITE_SASL_USERNAME, value: kakite }
            - { name: KAKITE_SASL_PASSWORD_FILE, value: /etc/kakite/password }
            # These build profiles of people: see docs/guides/writers.md.
            # - { name: KAKITE_WRITER_FIELD, value: member }
            # - { name: KAKITE_REMEMBER_WRITERS, value: "365" }
            # - { name: KAKITE_WRITER_KEY_FILE, value: /etc/kakite/writer-key }
          volumeMounts:
            - { name: kafka-login, mountPath: /etc/kakite, readOnly: true }
            # Protobuf schemas are compiled there.
            - { name: scratch, mountPath: /tmp }
          ports:
            - { name: metrics, containerPort: 9464 }
          # The port opens once the model is loaded.
          startupProbe:
            httpGet: { path: /healthz, port: metrics }
            periodSeconds: 2
            failureThreshold: 60
          # A worker that is waiting for Kafka is alive, and not ready.
          livenessProbe:
            httpGet: { path: /healthz, port: metrics }
            timeoutSeconds: 5
          # A rolling update waits until each new worker is in the group and making progress.
          readinessProbe:
            httpGet: { path: /readyz, port: metrics }
            timeoutSeconds: 5
          # A worker uses one core at most. A CPU limit would only add latency.
          resources:
            requests: { cpu: 500m, memory: 512Mi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
      volumes:
        - name: kafka-login
          secret: { secretName: kakite-kafka }
        - name: scratch
          emptyDir: { sizeLimit: 64Mi }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: kakite
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: kakite
