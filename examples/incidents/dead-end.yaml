# With 68 switch chips and 653 hosts, ibdiagnet cannot read some counters, though
# all hosts reach each other. After a restart of the subnet manager, OpenSM logs
# "Dead end" and "Unknown remote side", and some hosts cannot reach others.
#
# The report gives no cause. This one is assumed: with more than 600 hosts on, an
# overloaded agent drops the queries for its last ports, which are its uplinks. A new
# subnet manager finds the hosts behind that switch, but no link by which to route to them.
#
#   isrsim exec -- ibdiagnet -pc                # Could not get PM info
#   isrsim cli sw1 config sm 'sm-info mode set disable'
#   isrsim exec -- opensm -f stdout &           # ERR 3315
#   isrsim reach                                # names the hosts that are cut off
#   isrsim exec -- saquery --src-to-dst A:B     # with the LIDs of h1 and h130: ERR 1F07
#   isrsim power cycle leaf7                    # the repair
format: 1

base: fabric-721

faults:
  - kind: overloaded-agent
    target: leaf7/[22-24]
    attribute: PortInfo
    method: get
  - kind: overloaded-agent
    target: leaf7/24
    attribute: PortCounters
