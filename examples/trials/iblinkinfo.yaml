# isrsim trial examples/trials/iblinkinfo.yaml
format: 1
name: iblinkinfo
lab: isr9096
# It exits with 0 whatever it finds, so the alarm is a link that is narrow or not Active.
command: iblinkinfo --switches-only -t 300
match: '\b1X\b|(Down|Initialize|Armed)/'
mads: {sets: 0}
