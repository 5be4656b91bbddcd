format: 1
name: slow-blades
title: Blades take minutes to come up
level: advanced
pick:
  first: "[1-8]"
  second: "[9-16]"
lab: c7000-qdr
faults:
  - slow-training h$first time=4m
  - slow-training h$second time=4m
may_disturb: sw1
ticket: |
  After a reboot, some of our blades take four minutes to get InfiniBand, and their
  NFS mounts fail. The rack servers cabled to the same switch module are up in
  seconds. Everything is up now. The enclosure is drained, so reboot what you like.
hints:
  - Reproduce it. Power-cycle the enclosure, let half a minute pass, and look at which hosts are not Active.
  - The late ports go between Polling and Training, so this happens before any SM has a say. The cabled servers clear the switch module.
  - That leaves the blade or its bay. Move a slow blade to another bay with `pull` and `insert --from`, and see whether the delay goes along.
solution:
  - do: power cycle sw1
  - do: advance 40s
  - name: Two blades are late, and never get past training.
    do: reach
    expect: {status: 1}
  - do: replace sw1/blade$first
  - do: replace sw1/blade$second
  - name: The proof is another restart.
    do: power cycle sw1
  - do: advance 40s
wrong:
  - do: replace sw1/module
  - do: advance 10m
debrief: |
  The mezzanine adapters of blades $first and $second failed many trainings before their
  links came up. Training is between two ports, so neither the SM nor its routing could be
  the cause, and fast cabled hosts spoke for the switch. The report that this follows never
  found its cause; this one is plausible.
