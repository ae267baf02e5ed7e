# Prometheus alert rules for flowbpf. They expect the scrape job to be called flowbpf.
groups:
  - name: flowbpf
    rules:
      - alert: FlowbpfDown
        expr: up{job="flowbpf"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "No flowbpf daemon answers at {{ $labels.instance }}"
          description: "No flows are being reported. A new `flowbpf attach` adopts the table."
      - alert: FlowbpfPacketsMissed
        expr: increase(flowbpf_packets_total{fate="missed"}[5m]) > 0
        labels: {severity: critical}
        annotations:
          summary: "Packets pass {{ $labels.interface }} unmetered"
          description: "The flow table was full. Raise --max-flows, or lower --timeout."
      - alert: FlowbpfRecordsDropped
        expr: increase(flowbpf_output_dropped_total[5m]) > 0
        labels: {severity: critical}
        annotations:
          summary: "The {{ $labels.output }} output is losing flow records"
          description: "Its disk is full, or its reader or collector is slow or away."
      - alert: FlowbpfFlowsEvicted
        expr: increase(flowbpf_table_evicted_total[5m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "Unanswered flows on {{ $labels.interface }} are being ended early"
          description: "A scan or a flood is filling the table. Those flows are still reported."
      - alert: FlowbpfTableFilling
        expr: flowbpf_table_flows / flowbpf_table_max_flows > 0.7
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The flow table of {{ $labels.interface }} is over 70% full"
          description: "Raise --max-flows, or lower --timeout."
      - alert: FlowbpfHookLost
        expr: flowbpf_lost_hooks > 0
        labels: {severity: critical}
        annotations:
          summary: "Packets on {{ $labels.interface }} pass unmetered"
          description: "Something has removed a hook or its qdisc. Run flowbpf reload."
      - alert: FlowbpfHarvestLagging
        expr: flowbpf_harvest_lag_seconds > 5
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "Flows on {{ $labels.interface }} are reported late"
          description: "Flows end faster than the daemon handles them. A smaller model is quicker."
