# isrsim trial examples/trials/snmp.yaml
format: 1
name: ifOperStatus
lab: isr9096
# The usual interface check: an alarm for each port whose ifOperStatus is down(2).
command: snmpbulkwalk -v2c -c public -Cr100 -Onqe ${ISRSIM_SNMP} 1.3.6.1.2.1.2.2.1.8
match: ' 2$'
