# ibnetdiscover and ibswitches are slow, and warn of time-outs on one directed route.
#
# A host has crashed. Its adapter keeps the link, but its agent is silent.
#
#   isrsim exec -- ibswitches                   # names the route
#   isrsim exec -- iblinkinfo                   # an Active port with no name beyond it
#   isrsim power cycle h42                      # the repair
format: 1

fat_tree: {spine_model: isr9096, leaves: 4, hosts: 48}

faults:
  - {kind: hung-agent, target: h42}
