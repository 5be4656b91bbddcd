#!/bin/sh
# A check that reads every interface, and raises an alarm at the first thing that is wrong. $CARDS are the managed chassis.
. "$(dirname "$0")/reading.sh"
alarm() {
	echo "$@"
	exit 1
}

as_before subnet mad subnet || alarm ports, nodes or tables
as_before performance mad performance || alarm counters
as_before sys sys || alarm own adapter
for card in $CARDS; do
	if [ -n "$(address $card HTTPS)" ]; then
		as_before $card.snmp snmp $card 1.3.6.1.4.1.232.22.1.3 || alarm $card condition
		# Which of two managers is active does not matter.
		https $card '/xmldata?item=All' | sort | as_before $card.page cat || alarm $card page
		cli $card 'show syslog oa' | grep 'bus is stuck' | tail -n 1 | grep -v cleared && alarm $card log
		continue
	fi
	as_before $card.snmp snmp $card 1.3.6.1.2.1.131.1.1.1.5 || alarm $card alarms
	cli $card 'event-log show since 90s severity warning' | grep -E 'trap 131|multicast join' && alarm $card log
	# A subnet manager that has just started should not have to repeat itself.
	statistics=$(cli $card 'sm-statistics show')
	repeats=$(echo "$statistics" | sed -n 's/MADs sent again *= //p') earlier=$(cat "$ISRSIM_STATE/$card.repeats" 2>/dev/null)
	echo "$repeats" >"$ISRSIM_STATE/$card.repeats"
	echo "$statistics" | grep -q 'heavy sweeps *= 1$' && [ "${repeats:-0}" -gt "${earlier:-$repeats}" ] && alarm $card repeats
done
exit 0
