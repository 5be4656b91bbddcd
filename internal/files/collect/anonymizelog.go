package collect

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// keptLines matches the lines of a switch's log that a twin reads. Their groups say what is replaced:
// a name as in the other files, any other text as a word of its own, or a GUID.
var keptLines = sync.OnceValue(func() (patterns []*regexp.Regexp) {
	const slot = `(?:line|fabric|psu|smb|sfu|sctrl|fan|inlet|chassis)[\w/]*`
	for _, pattern := range []string{
		`# isrsim collect .*`, `-[- ]*`, `(?P<name>[\w.-]+)(?: \[SCRIPT MODE\])?[>#] (?:[\w-]+ )*show(?: [\w |^().\[\]]*)?`,

		`ISR \w+\S* version: [\d.]+`, `(?:Line|Spine) \d+`, `\d +(?P<guid>[0-9a-f]{16})(?: lid \d+ +firmware [\d.]+)?`,
		`Anafa self address: lid \d+ firmware [\d.]+ gid 0xfe80000000000000(?P<guid>[0-9a-f]{16})`, `subnet manager info is:`, `No alarms\.?`,
		`name += (?P<name>.*)`, `(?:serial number|contact|location|port_descriptions\.\S+) += (?P<text>.*)`,
		`sm\.partitions\.\d+\.name += (?P<text>.*)`, `(?:chassis guid|port guid|sm\.partitions\S+port_guid) += 0x(?P<guid>[0-9a-f]{16})`,
		`(?:algorithm|priority|sweep interval|verbosity|state|mode|bad ports mode|pm mode|name_in_fabric|telnet|snmp\.enabled|(?:ports|empty_slots)\.\S+) += \S+`,
		`sm\.(?:algorithm|bad_ports_mode|enabled|priority|sweep_seconds|verbosity|pm\.\S+|partitions\.\S+) += \S+`,
		`(?:Slot +Part|Supply +Part|Place +Part|Fan +Speed|Sensor +Temperature|Since +Severity|Name +P_Key|Port +Description)\b[\w ]*`,
		slot + `  +[\w -]+?  +(?P<text>\w*\d\w{4,})  +(?:0x(?P<guid>[0-9a-f]{16})|-)(?P<drop>  .*)`,
		slot + `  +(?:[\w.-]+(?: [\w-]+)?  +)(?:running|empty|failed|unpowered|badly-seated|disabled|ok)\b[\w .%-]*`,
		`\d{4}-\d\d-\d\d [\d:]{8}  +[a-z]+  +` + slot + `  +[\w :,'-]+`, `(?P<text>[\w-]+)  +0x[0-7][0-9a-f]{3}  +\d+  +[\w ,./]+`,

		`(?:Enclosure(?: Information)?|(?:Standby )?Onboard Administrator|\w+ Subsystem):`, `(?:Power Supply|Fan|Onboard Administrator|Blade) #\d+ [\w ]+:`,
		`(?:Enclosure Name|Rack Name|Name): +(?P<name>.*)`, `(?:Serial Number|Asset Tag): (?P<text>.+)`,
		`(?:Status|AC Input Status|Power Mode|Set Power Limit|Fan \d+): [\w ()%]+`, `(?:Device Failure|Internal Data)  +\w+`, `Enclosure +\w+ +\d+C/[\w ]+`,
		`Bay (?:Server Name|Interconnect Type) [\w ]+`, `Locale +Bay [\w #]+`, `\d+ +\[\w+\]`, `\d+ +(?:Ethernet|Fibre Channel|InfiniBand) +\D*? (?:On|Off) +\w+(?P<drop>.*)`,
		`\d+ +(?P<name>\S.*?) +(?P<text>\S+) +(?:OK|Failed|Degraded|Other|Unknown) +(?:On|Off)\b[\w ]*`,
		`[\w ]*Bay \d +Port \d+ +(?P<guid>(?:[0-9a-fA-F]{2}:){7}[0-9a-fA-F]{2})`,
	} {
		patterns = append(patterns, regexp.MustCompile(`^\s*(?:`+pattern+`)\s*$`))
	}
	return patterns
})

// A port and any text is a line only under that heading.
var (
	descriptionHeading = regexp.MustCompile(`^Port +Description`)
	describedPort      = regexp.MustCompile(`^[\w/]*\d  +(?P<text>.*)$`)
)

// rewriteLog anonymizes a switch's log. Any line may name the site, a banner for one, so it keeps only those that it knows.
func (a *aliases) rewriteLog(log string) string {
	var out strings.Builder
	inDescriptions := false
	for line := range strings.Lines(log) {
		line = strings.TrimRight(line, "\r\n")
		patterns := keptLines()
		if inDescriptions {
			patterns = append([]*regexp.Regexp{describedPort}, patterns...)
		}
		inDescriptions = descriptionHeading.MatchString(line) || inDescriptions && (describedPort.MatchString(line) || strings.HasPrefix(line, "--"))
		for _, pattern := range patterns {
			found := pattern.FindStringSubmatchIndex(line)
			if found == nil {
				continue
			}
			for group := pattern.NumSubexp(); group > 0; group-- {
				if from, to := found[2*group], found[2*group+1]; from >= 0 {
					line = line[:from] + a.replace(pattern.SubexpNames()[group], line[from:to]) + line[to:]
				}
			}
			out.WriteString(line + "\n")
			break
		}
	}
	return out.String()
}

func (a *aliases) replace(kind, value string) string {
	value = strings.TrimSpace(value)
	switch {
	case kind == "drop":
		return ""
	case kind == "name":
		return a.name(value)
	case kind == "guid":
		digits := a.guid("0x" + strings.ToLower(strings.ReplaceAll(value, ":", "")))[2:]
		for at := len(digits) - 2; at > 0 && strings.Contains(value, ":"); at -= 2 {
			digits = digits[:at] + ":" + digits[at:]
		}
		return digits
	case value == "none" || value == "default":
		return value
	}
	return fmt.Sprint("text", a.texts.of(value))
}
