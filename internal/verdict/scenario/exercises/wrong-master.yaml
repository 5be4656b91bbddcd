format: 1
name: wrong-master
title: The wrong SM is master
level: intermediate
pick:
  leaf: leaf[1-4]
  priority: "[8-14]"
lab: |
  format: 1
  fat_tree: {spine_model: isr9096, leaves: 4, leaf_model: isr9024-m, hosts: 48}
  chassis:
    $leaf:
      config: {sm: {enabled: true, priority: $priority}}
setup:
  - do: advance 1m
ticket: |
  I changed the routing settings on sw1, our director, and nothing happened. It is
  supposed to run the subnet. Everything works, and a spare SM is fine by me, but sw1
  must be in charge. Please don't interrupt any jobs.
hints:
  - "`sm-info show` on sw1 gives its state. Only a master's settings count."
  - "`sm-list show` lists the SMs that it has heard from. The highest priority wins; between equals, the lowest GUID."
  - Lower the other's priority below that of sw1, or raise sw1's above it, or disable the other.
goals:
  - name: The SM of sw1 is master.
    cli: sm-info show
    expect: {matches: 'state += master'}
    otherwise: The SM of sw1 is not master.
solution:
  - cli: sm-list show
  - name: Keep it as a spare, but below sw1.
    chassis: $leaf
    cli: [config, sm, sm-info priority set 1]
  - do: advance 30s
wrong:
  - cli: [config, sm, sm-info priority set 5]
  - do: advance 1m
debrief: |
  $leaf had an SM of priority $priority, so the one in sw1 stood by. A standby SM only
  polls the master; its settings have no effect. A handover keeps all LIDs and disturbs
  no traffic. The same happens to a host's OpenSM, whose default priority is 0.
