format: 1
name: hung-host
title: Discovery is slow
level: beginner
pick:
  host: h[2-48]
lab: |
  format: 1
  fat_tree: {spine_model: isr9096, leaves: 4, hosts: 48}
faults:
  - hung-agent $host
may_disturb: $host
ticket: |
  ibnetdiscover and ibswitches have become slow, and print warnings about a "DR path"
  that timed out. All link LEDs are on, and the switches have no alarms.
hints:
  - Run the host tool `ibswitches`. The warning holds a directed route, which is the port to leave by at each hop. In the CLI, `port-verify` under `utilities` names the last hop.
  - The route ends at a port whose link is up but whose far end does not answer. `iblinkinfo` shows it with no name. Follow that port's cable.
  - A crashed server keeps its adapter's link. Restart that host alone.
solution:
  - name: One link is up, and nothing answers beyond it.
    cli: [utilities, port-verify]
  - do: port $host.peer
  - do: power cycle $host
  - do: wait
wrong:
  - do: replace $host.peer
debrief: |
  $host had crashed. Its adapter kept the link, so every tool went on asking it and waited
  for the time-out. The directed route in the warning leads straight to it. A new cable
  only retrains the link to the same silent agent.
