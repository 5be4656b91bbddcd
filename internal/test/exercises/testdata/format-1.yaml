# An exercise that uses every key of format 1. It is frozen: later releases must read it as it is.
format: 1
name: every-key
title: Every key
level: advanced
pick:
  host1: h[1-4]
  host2: [h1, h2, "h[3-4]"]
  room: "[30-35]"
cases:
  - {fault: bad-cable $host1 rate=20, found: a bad cable}
  - {fault: dead-lanes $host1/1, found: dead lanes}
lab: |
  format: 1
  ambient: $room
  chassis:
    sw1: isr9024-m
    sw2: {model: isr9024-m, config: {sm: {enabled: false}}}
  hosts:
    h[1-6]: {switch: sw1}
  cables:
    sw1/24: sw2/24
faults:
  - $fault
setup:
  - name: Somebody has renamed the second switch.
    chassis: sw2
    cli: [config, names, system-name set wrong]
    timeout: 2m
  - do: advance 1m
may_disturb: [$host1, "h[5-6]"]
may_replace: sw1/psu[1-2]
ticket: $host1 on $host1.peer ($host1.peer.up, $host1.peer.local, $host1.peer.last) is slower than $host2 at $room °C, which costs $$5.
hints:
  - Look at sw2.
  - Then at the widths.
goals:
  - do: status
    expect:
      json: {ambient_celsius: 22, chassis.0.name: sw1}
    otherwise: The room is too warm.
  - chassis: sw2
    cli: sm-info show
    expect:
      status: 0
      contains: right
      lacks: [wrong]
      matches: 'name += right$$'
      count: {right: 1}
    otherwise: The second switch has the wrong name.
solution:
  - name: A new cable.
    do: replace $host1.peer
  - do: ambient 22
    expect: {within: 1s}
  - do: pull sw1/nothing
    expect: {status: 1}
  - chassis: sw2
    cli: [config, names, system-name set right]
wrong:
  - exec: ibstat -l
    host: h2
debrief: It had $found.
