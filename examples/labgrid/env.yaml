# A stand for labgrid. For a real switch, change only the addresses.
#
#   isrsim up --detach isr9024d-m --clock 10x --web-port 8288 --serial sw1=rfc2217:127.0.0.1:7001
#   export LG_ISRSIM_TOKEN=$(cat ~/.local/state/isrsim/default/token)
#   pytest --lg-env env.yaml
targets:
  main:
    resources:
      NetworkSerialPort:
        host: 127.0.0.1
        port: 7001
        speed: 38400
        protocol: rfc2217
      NetworkPowerPort:
        model: rest
        host: !template 'http://127.0.0.1:8288/v1/outlets/sw{index}?token=$LG_ISRSIM_TOKEN'
        index: 1
    drivers:
      SerialDriver:
        timeout: 30.0
      NetworkPowerDriver:
        delay: 0.2
  psu2:
    resources:
      NetworkPowerPort:
        model: rest
        host: !template 'http://127.0.0.1:8288/v1/outlets/sw1/psu{index}?token=$LG_ISRSIM_TOKEN'
        index: 2
    drivers:
      NetworkPowerDriver: {}
