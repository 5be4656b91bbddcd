# isrsim trial examples/trials/ibqueryerrors.yaml
format: 1
name: ibqueryerrors
lab: isr9096
# It exits with 1 when a port's error counters are not zero.
command: ibqueryerrors -t 300
mads: {sets: 0, total: "<= 2000"}
