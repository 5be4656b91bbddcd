format: 1
name: slow-blades
title: Blades take minutes to come up
level: advanced
cases:
  - {where: "sw1/module/chip1/[1-16]", right: sw1/module, other: "sw1/blade[1-16]", found: The switch module's backplane ports}
  - {where: "h[1-16]", right: "sw1/blade[1-16]", other: sw1/module, found: The blades' mezzanine adapters}
lab: c7000-qdr
faults:
  - slow-training $where time=4m
may_disturb: [sw1, h17]
may_replace: sw1/blade2
ticket: |
  Every time we reboot a blade (h1 to h16), its InfiniBand port takes minutes to go Active,
  and its NFS mounts fail. The rack servers cabled to the same switch module (h17 and up)
  are Active in seconds. Everything is up now, and h1 runs the subnet manager. Jobs are
  drained, and you may reboot the blades and h17. The vendor has lent us one new blade to try in bay 2.
hints:
  - Reproduce it. Reboot h3 with `reboot server 3 force` on the Onboard Administrator, power-cycle h17, let half a minute pass, and run `ibstat` on each.
  - The blade's port goes between Polling and Training, so this happens before any SM has a say. The cabled servers show that the switch's chip works, and `show server port map 3` that the adapter is in the right slot.
  - That leaves the two ends of the backplane links. Replace sw1/blade2 with the new blade. If it is quick, replace all sixteen; if not, the module.
solution:
  - cli: reboot server 3 force
  - do: power cycle h17
  - do: advance 30s
  - name: The rack server is back, and the blade has no link yet.
    do: reach
    expect: {status: 1}
  - name: The enclosure has nothing against the blade. It has its power, and its adapter faces the module.
    cli: [show server status 3, show server port map 3]
  - name: The module's end of that link is not up either.
    do: port sw1/module/chip1/3
  - do: replace sw1/blade2
  - do: advance 30s
  - name: If the new blade is Active by now, the old ones are at fault. If not, the switch module is.
    do: port h2/1
  - do: replace $right
  - do: wait
  - name: The proof is another reboot.
    do: power cycle h3
  - do: advance 30s
    expect: {contains: 32 of 32}
wrong:
  - do: replace $other
  - do: advance 10m
debrief: |
  $found failed many trainings before a link came up.
  Training is between two ports, so neither the SM nor its routing could be the cause,
  and one new part at one end told which end it was. The report that this follows
  suspected the blades but never found its cause; this one is plausible.
