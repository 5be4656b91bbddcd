format: 1
name: flapping-link
title: A link that comes and goes
level: intermediate
pick:
  leaf: leaf[1-4]
  uplink: "[21-24]"
lab: |
  format: 1
  fat_tree: {spine_model: isr9096, leaves: 4, uplinks: 4, hosts: 48}
faults:
  - flapping-link $leaf/$uplink period=2m
setup:
  - do: advance 20m
ticket: |
  Every couple of minutes, jobs across the cluster stall for a moment. Whenever I look,
  all links are up and no host has lost its port.
hints:
  - What you cannot catch live, the counters and the log have kept. `event-log show kind link-down`, or `error-find` under `utilities`.
  - LinkDowned climbs at both ends of one link between switches. Each drop makes the SM reroute.
  - Disabling the port stops the stalls, but costs a quarter of that leaf's bandwidth. Replace the cable.
solution:
  - cli: [utilities, error-find]
  - do: replace $leaf/$uplink
  - do: wait
wrong:
  - do: unplug $leaf/$uplink
debrief: |
  The cable at $leaf/$uplink kept losing contact. Every drop lost the packets routed over
  it until the SM had swept, and every return moved routes again. A link that flaps does
  more harm than one that is down.
