package twin

import (
	"regexp"
	"strings"
	"sync"

	"github.com/isrsim/isrsim/internal/files/topofile"
)

// headBytes is how much of a file's start decides what it is.
const headBytes = 64 << 10

// kind is one sort of tool output.
type kind struct {
	name string
	// hint is text that such a file has, and mark matches a line that only it has.
	hint, mark string
	// read is nil for output that gives a twin nothing.
	read func(*evidence, *section) error
}

const (
	ibnetdiscover  = "ibnetdiscover"
	partitionsConf = "partitions.conf"
	toolWarnings   = "warnings"
)

// kinds is in the order of the search: output that quotes another's comes before it.
var kinds = sync.OnceValue(func() []*kind {
	return []*kind{
		{"ibqueryerrors", "", `^(?:Errors for |Data Counters for |## Summary: \d+ nodes)`, readQueryErrors},
		{"perfquery", "# Port ", `^# Port (?:extended )?counters: `, readPerfquery},
		{"ibdiagnet's counters", "_error", `^symbol_error_counter ?= ?0x`, readDiagnetCounters},
		{"forwarding tables", "Unicast lids", `^Unicast lids \[`, readTables},
		{"forwarding tables", "ucast_routes: ", `ucast_routes: Switch 0x`, readTables},
		{ibnetdiscover, "", "", topologyReader(topofile.Parse, rankOfDump)},
		{"iblinkinfo", "==(", `\] +==\(`, topologyReader(topofile.ParseLinkInfo, func(string) int { return rankLinkInfo })},
		{"link list (.lst)", " Ports:", `^\{ (?:SW|CA|Rt|RT)\S* Ports:`, topologyReader(topofile.ParseLinkList, func(string) int { return rankLinkList })},
		{"P_Key tables", "# P_Keys", `^# P_Keys of Lid \d+`, readPKeys},
		{"guid2lid", " 0x", `^0x[0-9a-fA-F]{16} 0x[0-9a-fA-F]{4} 0x[0-9a-fA-F]{4}\s*$`, readGUIDToLID},
		{"node-name-map", `"`, `^\s*0x[0-9a-fA-F]{1,16}\s+"[^"\n]*"\s*(?:#.*)?$`, readNameMap},
		{"sminfo", "sminfo: ", `^sminfo: sm lid \d+ sm guid `, readSMInfo},
		{partitionsConf, ";", `^[ \t]*[\w-]*[ \t]*=[ \t]*0x[0-9a-fA-F]{1,4}[ \t]*[,:][^;]*;`, readPartitions},

		{"OpenSM's log", " -> ", `^\w{3} +\d+ [\d:]{8} \d+ \[\w+\] 0x\w+ -> `, nil},
		{toolWarnings, "", `^ibwarn: \[\d+\] |\w\.c:\d+; |"pmGetPortCounters `, func(*evidence, *section) error { return nil }},
		{"multicast tables", "", `^Multicast mlids \[|^LID +: Out Port\(s\)`, nil},
		{"saquery", "", `^\s*(?:\w+Record (?:group |member )?dump|IsSM(?:disabled)? ports)`, nil},
		{"ibnodes, ibswitches, ibhosts or ibnetdiscover -l", " ports ", `^(?:Switch|Ca)\s+: 0x[0-9a-f]{16} ports`, nil},
		{"ibdiagnet's database (db_csv)", "START_", `^START_(?:NODES|RUN_INFO)$`, nil},
		{"ibdiagnet's log", "-I- ", `^-I- `, nil},
		{"ibstat or ibstatus", "", `^CA '\w+'$|^Infiniband device '`, nil},
		{"ibv_devinfo", "hca_id:", `^hca_id:`, nil},
		{"smpquery or ibportstate", "", `^# (?:Port|Node|Switch) info: |^\s+0: 0x[0-9a-f]{4} 0x[0-9a-f]{4} `, nil},
		{"ibtracert", "From ", `^From (?:ca|switch) \{?0x`, nil},
		{"opensm.conf", "sm_priority", `^#?sm_priority \d`, nil},
		{"the notes of isrsim collect", "# isrsim collect", `^# isrsim collect \d+: notes`, readNotes},
	}
})

var marks = sync.OnceValue(func() map[*kind]*regexp.Regexp {
	compiled := map[*kind]*regexp.Regexp{}
	for _, k := range kinds() {
		compiled[k] = regexp.MustCompile(`(?m)` + k.mark)
	}
	return compiled
})

// kindOf returns nil for text that no known tool has written.
func kindOf(content string) *kind {
	head := content[:min(len(content), headBytes)]
	for _, k := range kinds() {
		if k.name == ibnetdiscover && topofile.IsDump(head) || k.mark != "" && strings.Contains(head, k.hint) && marks()[k].MatchString(head) {
			return k
		}
	}
	return nil
}

// IsToolOutput reports whether a text is from a tool that this package can name.
// A lab file is not, though it can hold partitions and quote a warning.
func IsToolOutput(content string) bool {
	k := kindOf(content)
	return k != nil && (k.name != partitionsConf && k.name != toolWarnings || !strings.Contains(content, "format:"))
}
