# isrsim run examples/scripts/hot-swap.yaml --junit report.xml
format: 1
name: a line board is swapped
lab: isr9096
steps:
  - do: press sw1/line3/latch
  - do: wait
    expect:
      json: {active_hosts: 72}
  - do: leds sw1/line3
    expect:
      json: {sw1/line3/hot-swap.state: "on"}
  - do: pull sw1/line3
  - name: the switch knows
    cli: rear show
    expect:
      matches: line3 .*empty
  - name: and so does a host tool
    exec: ibswitches
    host: h1
    expect:
      count: {sLB-24: 6}
  - name: an empty slot cannot be pulled
    do: pull sw1/line3
    expect: {status: 1, contains: is empty}
  - do: insert sw1/line3
  - do: wait
    expect:
      json: {active_hosts: 96}
