# Every key of format 1. Later releases have to play this file as it is.
format: 1
name: every key
lab: isr9024-m
flags: --seed 7 --modern-pma
steps:
  - name: a cable comes out
    do: unplug h3/1
    timeout: 10m
  - do: wait
    expect:
      json: {active_hosts: 23, hosts: 24.0, settled: true, chassis.0.name: sw1}
  - do: unplug sw1/99
    expect: {status: 1}
  - cli: sm-info show
    expect: {contains: min-hop, lacks: up-down}
  - cli: [config, sm, sm-info priority set 9, sm-info show]
    chassis: sw1
    expect: {matches: ['(?i)priority\W+9$', min-hop]}
  - exec: sh -c 'cat /sys/class/infiniband/*/node_desc && ibhosts'
    host: h2
    expect:
      contains: [h1 HCA-1]
      lacks: [h3 HCA-1]
      count: {HCA-1: 24, h2 HCA-1: 2}
      within: 1m
