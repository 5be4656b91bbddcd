# isrsim trial examples/trials/node-exporter.yaml
format: 1
name: node_exporter
lab: isr9096
# The exporter reads only its own host's adapter, so that is where the faults go.
host: h7
target: h7
setup:
  - exec: >
      prometheus-node-exporter --web.listen-address=127.0.0.1:${ISRSIM_FREE_PORT}
      --collector.disable-defaults --collector.infiniband
    background: true
    ready:
      exec: curl -sf --noproxy * http://127.0.0.1:${ISRSIM_FREE_PORT}/metrics
      expect: {contains: node_infiniband_state_id}
command: curl -sf --noproxy * http://127.0.0.1:${ISRSIM_FREE_PORT}/metrics
# The alert rules: port 1 is not Active, is below 10 Gb/s, has symbol errors or discards, or has been down.
match: >-
  ^node_infiniband_(state_id\{.*port="1"\} [^4]|rate_bytes_per_second\{.*port="1"\} .*e\+08|(symbol_error|port_discards_transmitted|link_downed)_total\{.*\} [1-9])
# What a host cannot see of the fabric, and an adapter that is slow to give its counters.
accept: [out-of-reach, hung-agent, slow-agent, lossy-agent, overloaded-agent]
