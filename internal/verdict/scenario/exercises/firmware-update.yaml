format: 1
name: firmware-update
title: A firmware update
level: intermediate
pick:
  patch: "[6-9]"
cases:
  - {right: release-a.img, other: release-b.img}
  - {right: release-b.img, other: release-a.img}
lab: isr9096
setup:
  - do: image make software 3.4.$patch $right --model isr9096 --put sw1
  - do: image make software 3.4.$patch $other --model isr9024d-m --put sw1
ticket: |
  Please bring the management software of the ISR 9096 to 3.4.$patch. I have uploaded
  both files from the support site, since I wasn't sure which is ours. Jobs are running.
hints:
  - "`version show` gives the present release, and `file show` what has been uploaded."
  - The command is `update software FILE`, in privileged mode. The switch refuses an image for another model.
  - The management restarts from its other bank. Wait until it is back, and check the version.
goals:
  - name: The switch runs 3.4.$patch.
    cli: version show
    expect: {contains: "version: 3.4.$patch"}
    otherwise: The switch does not run 3.4.$patch.
solution:
  - cli: [version show, file show]
  - cli: [update software $right, y]
  - do: wait
  - cli: [version show, software-bank show]
wrong:
  - cli: [update software $other, y]
    expect: {status: 1}
  - cli: [reload, y]
debrief: |
  $right was the image for this model. It went into the spare bank, so a loss of power
  on the way would have left the old release to boot, and `software-bank rollback` still
  can. Only the management cards restarted: traffic went on. Chip firmware is different,
  because the chips themselves restart.
