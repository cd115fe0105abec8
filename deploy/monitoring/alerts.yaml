groups:
  - name: ocula
    rules:
      - alert: OculaDown
        expr: up{job="ocula"} == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not answer scrapes."
          action: Read the last line of its log, which says why it stopped.

      - alert: OculaUnavailable
        expr: absent(ocula_device_ready{job="ocula"} == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No server has a working device.
          action: Check that the servers run, and that `ocula-server --list_devices` sees a GPU there.

      - alert: OculaRestarting
        expr: changes(process_start_time_seconds{job="ocula"}[30m]) >= 3
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has restarted {{ $value }} times in 30 minutes."
          action: Look in its log for a hung device; if it ran out of memory, lower --max_host_bytes.

      - alert: OculaDeviceOutOfService
        expr: ocula_device_ready{job="ocula"} == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Device {{ $labels.device }} of {{ $labels.instance }} takes no requests."
          action: Find "out of service" in the log, repair the driver or the card, and restart.

      - alert: OculaDeviceFailing
        expr: increase(ocula_device_failures_total{job="ocula"}[30m]) > 2.5
        labels: {severity: warning}
        annotations:
          summary: "Device {{ $labels.device }} of {{ $labels.instance }} keeps failing."
          action: Check the kernel's log for GPU faults, and whether another program takes its memory.

      # A server that has only ever had a CPU is meant to use it.
      - alert: OculaLostGpu
        expr: |
          ocula_device_info{job="ocula", kind="cpu"}
            and on (instance) max_over_time(ocula_device_info{job="ocula", kind="gpu"}[7d])
            unless on (instance) ocula_device_info{job="ocula", kind="gpu"}
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} had a GPU, and now computes on the CPU."
          action: Repair its driver, and set --devices=gpu so that it refuses to start without one.

      # Callers' mistakes are left out, and overload has its own alert.
      - alert: OculaErrors
        expr: |
          sum by (instance) (rate(grpc_server_handled_total{job="ocula", grpc_service="ocula.v1.OculaService", grpc_code=~"Internal|Unknown|DataLoss"}[5m]))
            / sum by (instance) (rate(grpc_server_handled_total{job="ocula", grpc_service="ocula.v1.OculaService"}[5m]))
            > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} fails {{ $value | humanizePercentage }} of calls by its own fault."
          action: Its log has each call's cause; for DataLoss, restore the collections from a backup.

      - alert: OculaOverloaded
        expr: |
          sum by (instance) (rate(ocula_refusals_total{job="ocula", reason="overloaded"}[5m]))
            / sum by (instance) (rate(grpc_server_handled_total{job="ocula", grpc_service="ocula.v1.OculaService"}[5m]))
            > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} turns {{ $value | humanizePercentage }} of calls away."
          action: Add a replica if its devices are busy; if not, raise --max_host_bytes or --max_streams.

      - alert: OculaQueueSlow
        expr: |
          histogram_quantile(0.95, sum by (instance, le) (rate(ocula_phase_seconds_bucket{job="ocula", phase="queue"}[5m])))
            > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "One request in 20 waits {{ $value | humanizeDuration }} for a device of {{ $labels.instance }}."
          action: Add a replica or a GPU, or move bulk work to a server of its own.

      - alert: OculaDroppingFrames
        expr: |
          sum by (instance) (rate(ocula_stream_frames_total{job="ocula", outcome="dropped"}[5m]))
            / sum by (instance) (rate(ocula_stream_frames_total{job="ocula"}[5m]))
            > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} drops {{ $value | humanizePercentage }} of live frames."
          action: Spread the streams over more replicas, or send fewer or smaller frames.

      # The gauge is then NaN, the only value that differs from itself.
      - alert: OculaStoreUnreadable
        expr: ocula_collections{job="ocula"} != ocula_collections{job="ocula"}
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot read its collections."
          action: Check the disk under --data_dir, or the database at --database_url.

      - alert: OculaDataLoss
        expr: increase(grpc_server_handled_total{job="ocula", grpc_code="DataLoss"}[30m]) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has damaged or lost collections."
          action: Run `ocula collection check`, and remove or restore what it names.

      - alert: OculaWritesFailing
        expr: sum by (instance) (increase(grpc_server_handled_total{job="ocula", grpc_method=~"AddImages|AddPhotos", grpc_code=~"ResourceExhausted|FailedPrecondition"}[30m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is refusing to add images."
          action: Check whether its disk or database is full or read-only.

      - alert: OculaCredentialsStale
        expr: min_over_time(ocula_credentials_stale{job="ocula"}[3m]) == 1
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} still uses its earlier tokens or certificate."
          action: Its log says what is wrong with the new file. A token that it was to revoke still works.

      - alert: OculaRefusingConnections
        expr: increase(ocula_refused_connections_total{job="ocula"}[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is near its limit on open files."
          action: Find the caller that leaks connections, or raise the hard limit.

      - alert: OculaDroppingLogs
        expr: increase(ocula_dropped_log_lines_total{job="ocula"}[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is dropping log lines."
          action: Check whatever reads its standard error.
