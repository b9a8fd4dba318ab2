# SPDX-License-Identifier: LGPL-2.1-or-later
# UNTRIED: this has never run in a cluster. It starts perfctr serve on each node,
# which must have the module loaded. Build the image from the package perfctr.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: perfctr
spec:
  selector:
    matchLabels: {app: perfctr}
  template:
    metadata:
      labels: {app: perfctr}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9738"
    spec:
      containers:
        - name: perfctr
          image: perfctr
          command: [perfctr, serve, --listen, "0.0.0.0:9738", --for-each-cgroup, "kubepods.*"]
          ports:
            - containerPort: 9738
          # Without a device plug-in, only this lets a container open /dev/perfctr.
          securityContext:
            privileged: true
          volumeMounts:
            - {name: device, mountPath: /dev/perfctr}
            - {name: cgroups, mountPath: /sys/fs/cgroup, readOnly: true}
      volumes:
        - name: device
          hostPath: {path: /dev/perfctr, type: CharDevice}
        - name: cgroups
          hostPath: {path: /sys/fs/cgroup}
