format: 1
name: dead-end
title: Dead end
level: expert
pick:
  leaf: leaf[2-32]
lab: fabric-721
faults:
  - overloaded-agent $leaf/[22-24] attribute=PortInfo method=get
  - overloaded-agent $leaf/24 attribute=PortCounters
setup:
  - do: advance 1m
  - cli: [reload, y]
  - do: advance 2m
may_disturb: $leaf
ticket: |
  Since we grew to 653 hosts, ibdiagnet has been unable to read a few counters, but
  everything worked. Today the subnet manager was restarted, and now about twenty hosts
  cannot be reached, though their ports are Active. Restarting it again changed nothing.
hints:
  - A new SM knows only what it can discover now. The tool `reach h1` shows which hosts are cut off, and `event-log show` how the sweep ended.
  - The hosts that are cut off share one leaf switch. Follow their cables. See what `port-verify` under `utilities`, or `ibnetdiscover`, cannot read there.
  - That switch's agent drops the queries for its uplinks, so the SM cannot route over them. It has no CLI; switch it off and on again.
solution:
  - do: reach h1
    expect: {status: 1}
  - name: Those hosts all hang on $leaf, and the sweep gets no answer about its uplinks.
    cli: event-log show kind sweep last 1
  - do: power cycle $leaf
  - do: wait
wrong:
  - cli: [reload, y]
  - do: advance 5m
debrief: |
  With more than 600 hosts on, the agent of $leaf dropped the queries for its uplinks. The old SM had learned them
  earlier, and its tables still worked; the new one could not see those links, and left
  dead ends. Unreadable counters were the early warning. The report that this follows gives
  no cause; this one is plausible.
