# After a reboot, the blades on a QDR blade switch take minutes to go Active.
# Servers cabled to the same switch take seconds.
#
# The report never found the cause. This one is plausible: the blades'
# mezzanine adapters fail many trainings before the link comes up.
#
#   isrsim power cycle server2; isrsim power cycle sw1-blade3; isrsim advance 30s
#   isrsim exec --host server2 -- ibstat        # Active
#   isrsim exec --host sw1-blade3 -- ibstat     # Down
#   isrsim replace sw1-blade3                   # the repair
format: 1

chassis:
  sw1: c7000-qdr

hosts:
  server[1-2]: {switch: sw1}

faults:
  - kind: slow-training
    target: sw1-blade[1-16]
    time: 4m
