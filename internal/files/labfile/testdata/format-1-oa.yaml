format: 1
base: c7000-ddr
chassis:
  sw1:
    config: {enclosure: {power_savings: true, syslog_server: 127.0.0.1, syslog_port: 5514}}
