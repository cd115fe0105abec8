# For `promtool test rules`. In each case the instance "bad" must fire, but not too soon, and the
# others must not.
rule_files: [../../deploy/monitoring/alerts.yaml]
evaluation_interval: 1m

tests:
  - name: OculaDown
    interval: 1m
    input_series:
      - series: up{job="ocula", instance="bad"}
        values: 1 0x10
      - series: up{job="ocula", instance="restarted"}
        values: 1 1 1 0 0 1x10
    promql_expr_test:
      - expr: &OculaDown count by (instance) (ALERTS{alertname="OculaDown", alertstate="firing"})
        eval_time: 2m
      - expr: *OculaDown
        eval_time: 4m
        exp_samples: [{labels: '{instance="bad"}', value: 1}]

  - name: OculaUnavailable
    interval: 1m
    input_series:
      - series: ocula_device_ready{job="ocula", instance="a", device="0"}
        values: 0x30
      - series: ocula_device_ready{job="ocula", instance="b", device="0"}
        values: 1x9 stale
    promql_expr_test:
      - expr: &OculaUnavailable count by (instance) (ALERTS{alertname="OculaUnavailable", alertstate="firing"})
        eval_time: 14m
      - expr: *OculaUnavailable
        eval_time: 16m
        exp_samples: [{labels: '{}', value: 1}]

  - name: OculaRestarting
    interval: 1m
    input_series:
      - series: process_start_time_seconds{job="ocula", instance="bad"}
        values: 1 1 2 2 3 3 4 4
      - series: process_start_time_seconds{job="ocula", instance="upgraded"}
        values: 1 1 2x6
    promql_expr_test:
      - expr: &OculaRestarting count by (instance) (ALERTS{alertname="OculaRestarting", alertstate="firing"})
        eval_time: 5m
      - expr: *OculaRestarting
        eval_time: 7m
        exp_samples: [{labels: '{instance="bad"}', value: 1}]

  - name: OculaDeviceOutOfService
    interval: 1m
    input_series:
      - series: ocula_device_ready{job="ocula", instance="bad", device="0"}
        values: 1x20
      - series: ocula_device_ready{job="ocula", instance="bad", device="1"}
        values: 0x20
      - series: ocula_device_ready{job="ocula", instance="warming", device="0"}
        values: 0x5 1x15
    promql_expr_test:
      - expr: &OculaDeviceOutOfService count by (instance) (ALERTS{alertname="OculaDeviceOutOfService", alertstate="firing"})
        eval_time: 9m
      - expr: *OculaDeviceOutOfService
        eval_time: 11m
        exp_samples: [{labels: '{instance="bad"}', value: 1}]

  - name: OculaDeviceFailing
    interval: 1m
    input_series:
      - series: ocula_device_failures_total{job="ocula", instance="bad", device="0"}
        values: 0x30 1 2 2 3 3
      - series: ocula_device_failures_total{job="ocula", instance="recovered", device="0"}
        values: 7x30 8x5
    promql_expr_test:
      - expr: &OculaDeviceFailing count by (instance) (ALERTS{alertname="OculaDeviceFailing", alertstate="firing"})
        eval_time: 33m
      - expr: *OculaDeviceFailing
        eval_time: 35m
        exp_samples: [{labels: '{instance="bad"}', value: 1}]

  - name: OculaLostGpu
    interval: 1m
    input_series:
      - series: ocula_device_info{job="ocula", instance="bad", kind="gpu"}
        values: 1x4 stale
      - series: ocula_device_info{job="ocula", instance="bad", kind="cpu"}
        values: _x5 1x20
      - series: ocula_device_info{job="ocula", instance="laptop", kind="cpu"}
        values: 1x25
      - series: ocula_device_info{job="ocula", instance="both", kind="cpu"}
        values: 1x25
      - series: ocula_device_info{job="ocula", instance="both", kind="gpu"}
        values: 1x25
    promql_expr_test:
      - expr: &OculaLostGpu count by (instance) (ALERTS{alertname="OculaLostGpu", alertstate="firing"})
        eval_time: 6m
      - expr: *OculaLostGpu
        eval_time: 20m
        exp_samples: [{labels: '{instance="bad"}', value: 1}]

  - name: OculaErrors
    interval: 1m
    input_series:
      - series: grpc_server_handled_total{job="ocula", instance="bad", grpc_service="ocula.v1.OculaService", grpc_code="OK"}
        values: 0+98x20
      - series: grpc_server_handled_total{job="ocula", instance="bad", grpc_service="ocula.v1.OculaService", grpc_code="Internal"}
        values: 0+2x20
      - series: grpc_server_handled_total{job="ocula", instance="bad", grpc_service="grpc.health.v1.Health", grpc_code="OK"}
        values: 0+900x20
      - series: grpc_server_handled_total{job="ocula", instance="misused", grpc_service="ocula.v1.OculaService", grpc_code="InvalidArgument"}
        values: 0+100x20
      - series: grpc_server_handled_total{job="ocula", instance="misused", grpc_service="ocula.v1.OculaService", grpc_code="Internal"}
        values: 0x20
      - series: grpc_server_handled_total{job="ocula", instance="idle", grpc_service="ocula.v1.OculaService", grpc_code="Internal"}
        values: 5x20
    promql_expr_test:
      - expr: &OculaErrors count by (instance) (ALERTS{alertname="OculaErrors", alertstate="firing"})
        eval_time: 5m
      - expr: *OculaErrors
        eval_time: 7m
        exp_samples: [{labels: '{instance="bad"}', value: 1}]

  - name: OculaOverloaded
    interval: 1m
    input_series:
      - series: grpc_server_handled_total{job="ocula", instance="bad", grpc_service="ocula.v1.OculaService", grpc_code="OK"}
        values: 0+94x20
      - series: grpc_server_handled_total{job="ocula", instance="bad", grpc_service="ocula.v1.OculaService", grpc_code="Unavailable"}
        values: 0+6x20
      - series: ocula_refusals_total{job="ocula", instance="bad", reason="overloaded"}
        values: 0+6x20
      - series: grpc_server_handled_total{job="ocula", instance="busy", grpc_service="ocula.v1.OculaService", grpc_code="OK"}
        values: 0+100x20
      - series: ocula_refusals_total{job="ocula", instance="busy", reason="overloaded"}
        values: 0+4x20
      - series: ocula_refusals_total{job="ocula", instance="busy", reason="unauthenticated"}
        values: 0+50x20
    promql_expr_test:
      - expr: &OculaOverloaded count by (instance) (ALERTS{alertname="OculaOverloaded", alertstate="firing"})
        eval_time: 10m
      - expr: *OculaOverloaded
        eval_time: 12m
        exp_samples: [{labels: '{instance="bad"}', value: 1}]

  - name: OculaQueueSlow
    interval: 1m
    input_series:
      - series: ocula_phase_seconds_bucket{job="ocula", instance="bad", phase="queue", le="0.25"}
        values: 0+90x20
      - series: ocula_phase_seconds_bucket{job="ocula", instance="bad", phase="queue", le="0.5"}
        values: 0+100x20
      - series: ocula_phase_seconds_bucket{job="ocula", instance="bad", phase="queue", le="+Inf"}
        values: 0+100x20
      - series: ocula_phase_seconds_bucket{job="ocula", instance="heavy", phase="queue", le="0.25"}
        values: 0+97x20
      - series: ocula_phase_seconds_bucket{job="ocula", instance="heavy", phase="queue", le="0.5"}
        values: 0+100x20
      - series: ocula_phase_seconds_bucket{job="ocula", instance="heavy", phase="queue", le="+Inf"}
        values: 0+100x20
      - series: ocula_phase_seconds_bucket{job="ocula", instance="heavy", phase="compute", le="0.25"}
        values: 0+0x20
      - series: ocula_phase_seconds_bucket{job="ocula", instance="heavy", phase="compute", le="0.5"}
        values: 0+100x20
      - series: ocula_phase_seconds_bucket{job="ocula", instance="heavy", phase="compute", le="+Inf"}
        values: 0+100x20
    promql_expr_test:
      - expr: &OculaQueueSlow count by (instance) (ALERTS{alertname="OculaQueueSlow", alertstate="firing"})
        eval_time: 10m
      - expr: *OculaQueueSlow
        eval_time: 12m
        exp_samples: [{labels: '{instance="bad"}', value: 1}]

  - name: OculaDroppingFrames
    interval: 1m
    input_series:
      - series: ocula_stream_frames_total{job="ocula", instance="bad", outcome="ok"}
        values: 0+94x20
      - series: ocula_stream_frames_total{job="ocula", instance="bad", outcome="dropped"}
        values: 0+6x20
      - series: ocula_stream_frames_total{job="ocula", instance="busy", outcome="ok"}
        values: 0+96x20
      - series: ocula_stream_frames_total{job="ocula", instance="busy", outcome="dropped"}
        values: 0+4x20
    promql_expr_test:
      - expr: &OculaDroppingFrames count by (instance) (ALERTS{alertname="OculaDroppingFrames", alertstate="firing"})
        eval_time: 10m
      - expr: *OculaDroppingFrames
        eval_time: 12m
        exp_samples: [{labels: '{instance="bad"}', value: 1}]

  - name: OculaStoreUnreadable
    interval: 1m
    input_series:
      - series: ocula_collections{job="ocula", instance="bad"}
        values: 3 NaN NaN NaN NaN NaN
      - series: ocula_collections{job="ocula", instance="empty"}
        values: 0x5
    promql_expr_test:
      - expr: &OculaStoreUnreadable count by (instance) (ALERTS{alertname="OculaStoreUnreadable", alertstate="firing"})
        eval_time: 2m
      - expr: *OculaStoreUnreadable
        eval_time: 4m
        exp_samples: [{labels: '{instance="bad"}', value: 1}]

  - name: OculaDataLoss
    interval: 1m
    input_series:
      - series: grpc_server_handled_total{job="ocula", instance="bad", grpc_code="DataLoss"}
        values: 0 0 1 1 1 1
      - series: grpc_server_handled_total{job="ocula", instance="good", grpc_code="DataLoss"}
        values: 0x5
    promql_expr_test:
      - expr: &OculaDataLoss count by (instance) (ALERTS{alertname="OculaDataLoss", alertstate="firing"})
        eval_time: 1m
      - expr: *OculaDataLoss
        eval_time: 5m
        exp_samples: [{labels: '{instance="bad"}', value: 1}]

  - name: OculaWritesFailing
    interval: 1m
    input_series:
      - series: grpc_server_handled_total{job="ocula", instance="bad", grpc_method="AddImages", grpc_code="ResourceExhausted"}
        values: 0 0 1 1 1 1
      - series: grpc_server_handled_total{job="ocula", instance="good", grpc_method="AddImages", grpc_code="ResourceExhausted"}
        values: 0x5
    promql_expr_test:
      - expr: &OculaWritesFailing count by (instance) (ALERTS{alertname="OculaWritesFailing", alertstate="firing"})
        eval_time: 1m
      - expr: *OculaWritesFailing
        eval_time: 5m
        exp_samples: [{labels: '{instance="bad"}', value: 1}]

  - name: OculaCredentialsStale
    interval: 1m
    input_series:
      - series: ocula_credentials_stale{job="ocula", instance="bad"}
        values: 0 1 1 1 1 1
      - series: ocula_credentials_stale{job="ocula", instance="good"}
        values: 0 0 0 0 0 1
    promql_expr_test:
      - expr: &OculaCredentialsStale count by (instance) (ALERTS{alertname="OculaCredentialsStale", alertstate="firing"})
        eval_time: 1m
      - expr: *OculaCredentialsStale
        eval_time: 5m
        exp_samples: [{labels: '{instance="bad"}', value: 1}]

  - name: OculaRefusingConnections
    interval: 1m
    input_series:
      - series: ocula_refused_connections_total{job="ocula", instance="bad"}
        values: 0 0 9 9 9 9
      - series: ocula_refused_connections_total{job="ocula", instance="good"}
        values: 9x5
    promql_expr_test:
      - expr: &OculaRefusingConnections count by (instance) (ALERTS{alertname="OculaRefusingConnections", alertstate="firing"})
        eval_time: 1m
      - expr: *OculaRefusingConnections
        eval_time: 5m
        exp_samples: [{labels: '{instance="bad"}', value: 1}]

  - name: OculaDroppingLogs
    interval: 1m
    input_series:
      - series: ocula_dropped_log_lines_total{job="ocula", instance="bad"}
        values: 0 0 9 9 9 9
      - series: ocula_dropped_log_lines_total{job="ocula", instance="good"}
        values: 9x5
    promql_expr_test:
      - expr: &OculaDroppingLogs count by (instance) (ALERTS{alertname="OculaDroppingLogs", alertstate="firing"})
        eval_time: 1m
      - expr: *OculaDroppingLogs
        eval_time: 5m
        exp_samples: [{labels: '{instance="bad"}', value: 1}]
