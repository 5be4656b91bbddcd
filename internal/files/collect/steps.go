package collect

import (
	"fmt"
	"regexp"
	"strings"
)

// step is a line for sh. Its output goes to name.txt and its warnings to name.warnings.txt.
// It has failed if it exits with more than 1, or with 1 and no output: ibqueryerrors exits with 1 when it finds errors.
type step struct {
	name, tool, line string
	// atTerminal says that it may ask the user for a password.
	atTerminal bool
}

const (
	notInstalled = 127
	// cacheName holds the topology for the tools that can do without a discovery of their own. It is no part of the evidence.
	cacheName = "fabric.cache"
	// The pause between the two samples of the counters starts with the first, and ends before the second.
	firstSample, secondSample = "errors-1", "errors-2"
)

// helpers are the shell functions that the steps use. With them a step takes what the installed tools offer, back to OFED 1.3.
const helpers = `has() { command -v "$1" >/dev/null; }
need() { has "$1" || exit 127; }
offers() { "$1" -h 2>&1 | grep -q -e "$2"; }
if_offered() { tool=$1; shift; if offers "$tool" "$1"; then echo "$@"; fi; }
topology() {
	need ibnetdiscover
	offers ibnetdiscover --load-cache || exec ibnetdiscover
	ibnetdiscover --cache ` + cacheName + `
	ibnetdiscover --load-cache ` + cacheName + ` >/dev/null 2>&1 || rm -f ` + cacheName + `
	grep -q -e ^Switch -e ^Ca topology.txt || exit 2
}
links() {
	has iblinkinfo && exec iblinkinfo -l $(if_offered iblinkinfo --portguids)
	need iblinkinfo.pl
	iblinkinfo.pl -R -l -g
}
# --skip-sl asks no SA, of which there may be none. With its own time-out, the tool waits three seconds for each port behind a dead end.
errors() {
	has ibqueryerrors || { need ibqueryerrors.pl; exec ibqueryerrors.pl -R ${1:+-d}; }
	data=$(if_offered ibqueryerrors --counters)
	cache=$([ ! -s ` + cacheName + ` ] || if_offered ibqueryerrors --load-cache ` + cacheName + `)
	ibqueryerrors -t 300 $(if_offered ibqueryerrors --skip-sl) $cache ${1:+${data:---data}}
}
# Directed routes reach a switch whatever the tables say.
tables() {
	has dump_fts && exec dump_fts -n $1 $2
	need ibroute
	ibnetdiscover -s | sed -n 's/^DR path \(.*; \)\{0,1\}\(0[,0-9]*\) -> new[a-z ]* [Ss]witch .*/\2/p' | {
		read -r route || exit 2
		while ibroute -n $1 -D "$route" $2; read -r route; do :; done
	}
}
# Only up to the block of the SA's highest group, since nearly all of a multicast table is empty.
multicast_tables() {
	top=$(sed -n 's/.*Mlid\.*\(0x[C-F]...\)$/\1/p' multicast-groups.txt 2>/dev/null | sort | tail -n 1)
	tables -M "${top:+0xc000 $((top | 31))}"
}
# An SA gives all P_Key tables in one answer, but only with its key: that of ibdiag.conf, or else OpenSM's default.
partition_records() {
	grep -q Mlid multicast-groups.txt 2>/dev/null || exit 0
	saquery PKTR 2>/dev/null || saquery --smkey 1 PKTR 2>/dev/null || true
}
other_partitions() {
	need smpquery
	cat partition-records.txt topology.txt 2>/dev/null |
		awk '/^[ \t]*LID\./ { sub(/.*\./, ""); known[$0] } sub(/^\[.*# lid /, "") && $2 == "lmc" && $1 > 0 && $1 < 49152 && !($1 in known) { print $1 }' |
		while read -r lid; do echo "# P_Keys of Lid $lid"; smpquery -t 200 pkeys "$lid"; done
	true
}
`

// fabricSteps reads the tables and the links in the pause between the samples: their directed routes add to no error counter.
var fabricSteps = []step{
	{name: "topology", tool: "ibnetdiscover", line: "topology"},
	{name: "master-sm", tool: "sminfo", line: "need sminfo; sminfo"},
	{name: "sms", tool: "saquery", line: "need saquery; saquery -s"},
	{name: "multicast-groups", tool: "saquery", line: "need saquery; saquery -g"},
	{name: "partition-records", tool: "saquery", line: "partition_records"},
	{name: "partitions", tool: "smpquery", line: "other_partitions"},
	{name: firstSample, tool: "ibqueryerrors", line: "errors"},
	{name: "tables", tool: "dump_fts", line: "tables"},
	{name: "multicast-tables", tool: "dump_fts", line: "multicast_tables"},
	{name: "links", tool: "iblinkinfo", line: "links"},
	{name: secondSample, tool: "ibqueryerrors", line: "errors"},
	{name: "data", tool: "ibqueryerrors", line: "errors data"},
}

// switchCommands only read. One login takes those of both firmwares, each of which refuses the other's, so that a password is asked for once.
// The filters run on the switch, which therefore never sends a key, a community or the hash of a password.
var switchCommands = []string{
	"version show", "module-firmware show", "system show", "slot show", "inventory show", "power show", "fans show", "temperature show", "alarms show",
	"sm-info show | exclude key", "partition show", "port description show", "ip-address show",
	`running-config show | include ^(name|contact|location|telnet|network|port|empty|snmp.enabled|sm.[abelpv]|sm.s[uw])`,

	"show enclosure info", "show enclosure status", "show enclosure powersupply all", "show enclosure fan all", "show enclosure temp", "show power",
	"show rack name", "show oa status all", "show server names", "show server port map all", "show interconnect list",

	"logout", "end", "exit",
}

var switchAddress = regexp.MustCompile(`^(\w[\w.-]*)@(?:(\w[\w.-]*)|\[([0-9a-fA-F:.]+)\])(?::(\d{1,5}))?$`)

// stepsFor puts the switches first, so that nobody waits to type a password.
func stepsFor(options Options) (steps []step, err error) {
	for index, address := range options.Switches {
		parts := switchAddress.FindStringSubmatch(address)
		if parts == nil {
			return nil, fmt.Errorf("%.80q is no switch to log in to; write USER@ADDRESS, USER@ADDRESS:PORT or USER@[IPV6]", address)
		}
		port := ""
		if parts[4] != "" {
			port = " -p " + parts[4]
		}
		// A real switch takes commands only at a terminal.
		line := fmt.Sprintf("need ssh; exec ssh -tt -o ConnectTimeout=15%s -l %s %s <<\\END\n%s\nEND", port, parts[1], parts[2]+parts[3], strings.Join(switchCommands, "\n"))
		steps = append(steps, step{fmt.Sprint(switchPrefix, index+1), "ssh", line, true})
	}
	return append(steps, fabricSteps...), nil
}

// switchPrefix starts the names of the switches' logs.
const switchPrefix = "switch-"
