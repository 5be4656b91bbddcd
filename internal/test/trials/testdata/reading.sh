# The ways to read a lab with programs that know nothing of it. $PROBE is probe.c, compiled.

# address CHASSIS SERVICE
address() { eval "echo \$ISRSIM_$(echo "$1" | tr a-z A-Z)_$2"; }

snmp() { snmpbulkwalk -v2c -c public -Cr100 -Onqetx "$(address "$1" SNMP)" "$2" 2>/dev/null; }

https() { curl -sk --noproxy '*' "https://$(address "$1" HTTPS)$2" | grep -E '<(STATUS|ROLE|REDUNDANCY|POWERSTATE)>'; }

cli() {
	user=admin password=123456
	[ -z "$(address "$1" HTTPS)" ] || user=Administrator password=password
	printf '#!/bin/sh\necho %s\n' $password >"$ISRSIM_STATE/password"
	chmod +x "$ISRSIM_STATE/password"
	SSH_ASKPASS="$ISRSIM_STATE/password" SSH_ASKPASS_REQUIRE=force ssh ${TERMINAL:--n} -F none -o UserKnownHostsFile=/dev/null -o StrictHostKeyChecking=no \
		-o LogLevel=error -o PubkeyAuthentication=no -o KexAlgorithms=curve25519-sha256 -p "$(address "$1" SSH_PORT)" "$user@$(address "$1" SSH_HOST)" "$2"
}

# with_sections puts in front of each indented line the one that it stands under.
with_sections() { awk '/^\t/ { sub(/^\t+/, ""); print section " " $0; next } { section = $0; print }'; }

mad() { "$PROBE" "$1" | sort; }

sys() { (cd /sys/class/infiniband/*/ports/1 && cat state rate counters/*error* counters/link_downed counters/*discards); }

# as_before NAME COMMAND... succeeds if the command prints what it printed the first time.
as_before() {
	kept="$ISRSIM_STATE/$1"
	shift
	"$@" >"$kept.now" 2>&1
	[ -e "$kept" ] || cp "$kept.now" "$kept"
	cmp -s "$kept" "$kept.now"
}
