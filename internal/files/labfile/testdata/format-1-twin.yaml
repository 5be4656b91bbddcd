format: 1
sm: none
wait_for_reset: true
chassis:
  sw1:
    model: isr9024d-m
    config: {syslog: {console_alarms: true}}
hosts:
  h1: {guid: 0x0002c90200001000, lid: 2}
cables:
  sw1/1: h1/1
twin:
  partitions: "Default=0x7fff,ipoib : ALL=full;"
  chips:
    - guid: 0x0002c90200001000
      active: [1]
      armed: []
      routes: ""
      pkeys: {1: 0xffff 0x8001}
  inferred:
    - {file: topology.txt, line: 4, text: no file gives the state of 1 link}
