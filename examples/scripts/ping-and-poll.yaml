# isrsim run examples/scripts/ping-and-poll.yaml
format: 1
name: a host answers, and the switch can be polled
lab: isr9096
steps:
  - do: port h30/1
    save: {lid: lid}
  - exec: ibping -S
    host: h30
    background: true
    ready:
      exec: ibping -c 1 -t 200 -L ${lid}
      expect: {contains: 1 received}
  - name: reading counters changes nothing
    exec: perfquery ${lid} 1
    expect:
      mads: {sets: 0, total: "<= 5"}
  - exec: snmpget -v2c -c public ${ISRSIM_SNMP} 1.3.6.1.2.1.1.1.0
    expect: {contains: ISR}
  - exec: "sh -c 'curl -sf --noproxy \"*\" -H \"Authorization: Bearer $ISRSIM_TOKEN\" $ISRSIM_API/v1/status'"
    expect:
      json: {active_hosts: ">= 96"}
  - name: discovery survives a board that is pulled under it
    exec: ibnetdiscover -t 100
    during:
      - {after: 200, do: pull sw1/line3}
    expect: {exit: any}
  - do: wait
    expect:
      json: {active_hosts: "> 0, < 96"}
