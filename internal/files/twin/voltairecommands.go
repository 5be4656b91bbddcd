package twin

import (
	"slices"
	"strings"

	"github.com/isrsim/isrsim/cli/voltaire"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm"
)

// draft is the output of running-config show commands, which has what differs from the factory's settings.
type draft struct {
	at         place
	partitions []*loggedPartition
	smDisabled bool
}

// pathOfCommand has the commands that end in the value of a setting which a twin takes.
var pathOfCommand = map[string]string{
	"system-name": "name", "contact": "contact", "location": "location", "default-gw fast": "network.gateway", "snmp mode": "snmp.enabled",
	"sm-info priority": "sm.priority", "sm-info algorithm": "sm.algorithm", "sm-info sweep-interval": "sm.sweep_seconds", "sm-info subnet-prefix": "sm.subnet_prefix",
	"sm-info verbosity": "sm.verbosity", "sm-info bad-ports-mode": "sm.bad_ports_mode", "sm-info pm-mode": "sm.pm.enabled", "pm interval": "sm.pm.poll_seconds",
}

var (
	otherCommand = text.Pattern(`^(?:running-config (?:begin|commit)$|port restore \S+(?: disabled)?(?: width \S+)?(?: speed \S+)?(?: description .*)?$|slot restore |` +
		`partition (?:add|delete|(?:member|others|ipoib|sl) set) |(?:node-description|ip-address|pm threshold) set |(?:telnetd|sm-info mode) set (?:en|dis)able$)`)
	// uncopiedCommand changes the mode, or sets what a twin does not take.
	uncopiedCommand = text.Pattern(`^(?:(?:config|exit|names|interface|route|ntp|ftp|snmp|syslog|security|sm)$|` +
		`(?:clock|ntp|server|username|password|community|user|trap|facility|console-alarms|ssh-key|idle-timeout|sshd|m-key|sm-info (?:s[ma]-key|lmc)) )`)
	commandWord = text.Pattern(`"(?:\\.|[^"\\])*"|\S+`)
	unquoter    = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `"`, ``)
)

func isCopiedCommand(line string) bool {
	command, _, _ := strings.Cut(line, " set ")
	return pathOfCommand[command] != "" || otherCommand().MatchString(line)
}

func (r *voltaireReader) readCommand(at place, line string) {
	if !isCopiedCommand(line) {
		if !uncopiedCommand().MatchString(line) {
			r.e.warn(at, "this is no command that a switch shows, and is passed over; %s", wrappedAdvice)
		}
		return
	}
	words := commandWord().FindAllString(line, -1)
	word := func(index int) string {
		if index >= len(words) {
			return ""
		}
		return unquoter.Replace(words[index])
	}
	command, _, _ := strings.Cut(line, " set ")
	value := word(strings.Count(command, " ") + 2)
	switch {
	case line == voltaire.CLI.Draft.Begin:
		r.dropDraft()
		r.draft = &draft{at: at, partitions: []*loggedPartition{{Partition: sm.DefaultPartition(), at: at}}}
	case line == voltaire.CLI.Draft.Commit:
		r.partitions, r.smEnabled, r.draft = append(r.partitions, r.draft.partitions...), new(!r.draft.smDisabled), nil
	case pathOfCommand[command] != "":
		r.set(at, pathOfCommand[command], value)
	case command == "sm-info mode":
		r.draft.smDisabled = value == "disable"
	case command == "node-description":
		r.set(at, "name_in_fabric", "true")
	case command == "telnetd" && value == "disable":
		r.set(at, "telnet", "false")
	case command == "ip-address":
		r.address = value
		r.setAddress(at, word(3))
	case command == "pm threshold":
		r.set(at, "sm.pm.thresholds."+value, word(4))
	case words[0] == "slot":
		r.meantEmpty = append(r.meantEmpty, word(2))
	case words[0] == "port":
		for index := 3; index < len(words); index++ {
			switch words[index] {
			case "disabled":
				r.set(at, "ports."+word(2)+".disabled", "true")
			case "width", "speed":
				r.set(at, "ports."+word(2)+"."+words[index], word(index+1))
			case "description":
				r.set(at, "port_descriptions."+word(2), word(index+1))
				return
			}
		}
	case words[0] == "partition":
		r.readPartitionCommand(at, word)
	}
}

func (r *voltaireReader) readPartitionCommand(at place, word func(int) string) {
	d := r.draft
	if word(1) == "add" {
		d.partitions = append(d.partitions, &loggedPartition{Partition: sm.NewPartition(word(2), mad.PKey(number(word(3)))), at: at})
		return
	}
	if word(1) == "delete" {
		d.partitions = slices.DeleteFunc(d.partitions, func(p *loggedPartition) bool { return p.Name == word(2) })
		return
	}
	index := slices.IndexFunc(d.partitions, func(p *loggedPartition) bool { return p.Name == word(3) })
	if index < 0 {
		r.e.warn(at, "no line above adds this partition, so the command is passed over")
		return
	}
	switch p := d.partitions[index]; word(1) {
	case "member":
		for next := 5; word(next) != ""; next++ {
			if len(word(next)) != len(mad.GUID(0).String()) || !isNumber(word(next)) {
				r.e.warn(at, "this member is cut short or garbled, and is passed over; %s", wrappedAdvice)
				continue
			}
			p.set("membership", word(4))
			p.set("port_guid", word(next))
		}
	case "ipoib":
		p.IPoIB = word(4) == "enable"
		p.set("rate_gbps", word(6))
		p.set("mtu_bytes", word(8))
	default:
		p.set(word(1), word(4))
	}
}

// dropDraft is for commands that have no end, of which any partition may lack members.
func (r *voltaireReader) dropDraft() {
	if r.draft != nil {
		r.e.warn(r.draft.at, "these commands are cut short, so their partitions and the SM's mode are not known")
	}
}
