# Once after each of its starts, OpenSM logs "Unknown remote side" for
# midplane ports. Tools disagree on whether a midplane link runs at SDR or DDR.
#
# The report never found the cause. This one is assumed: a fabric board is
# marginal. In the first sweep of each SM its chip answers NodeInfo but not
# PortInfo, and the speed of one of its ports is unstable.
#
#   isrsim exec -- opensm -f stdout             # ERR 3315 at the first light sweep
#   isrsim exec -- ibnetdiscover -p             # 4x SDR now, and DDR a minute later
#   isrsim replace sw1/fabric2                  # the repair
format: 1

base: isr9096-ddr

chassis:
  sw1:
    config: {sm: {enabled: false}}

faults:
  - {kind: missed-first-sweep, target: sw1/fabric2/chip1}
  - {kind: unstable-speed, target: sw1/fabric2/chip1/13}
