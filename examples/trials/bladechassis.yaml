# isrsim trial examples/trials/bladechassis.yaml
format: 1
name: check_hp_bladechassis
lab: c7000-ddr
# The plugin of Debian's monitoring-plugins-contrib. It asks the enclosure's manager, which cannot see InfiniBand links.
command: /usr/lib/nagios/plugins/check_hp_bladechassis -H ${ISRSIM_SNMP_HOST} --port ${ISRSIM_SNMP_PORT}
target: h16
# It reads whether a blade has power, and does nothing with the answer.
accept: [out-of-reach, host-off]
