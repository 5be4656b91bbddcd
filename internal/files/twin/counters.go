package twin

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// counterRun is one run of a tool that reads counters.
type counterRun struct {
	*section
	samples []*sample
	// summary is what ibqueryerrors says at its end, or nil.
	summary *summary
	// unmodelled names the counters that are not 0 and that the lab does not have.
	unmodelled []string
}

// summary is all that tells the scope of an ibqueryerrors, which leaves out every counter that is 0.
type summary struct {
	nodes, ports, badPorts, failures int
	// printed has a bit for each counter that the run would have printed at any value above 0.
	printed uint32
}

// The lab counts packets in all, and keeps the multicast ones among them beside its counters.
const (
	multicastSent = mad.CounterCount + iota
	multicastReceived
	sampledCounters
)

// sample is what one port's counters showed. A tool names the port by its GUID, its LID or both.
type sample struct {
	at     place
	guid   mad.GUID
	lid    mad.LID
	port   int
	values [sampledCounters]uint64
	// has is a bit for each counter that was read.
	has uint32
}

const errorCounters = 1<<mad.XmitData - 1

func (one *sample) hasErrors() bool { return cmp.Or(one.values[:mad.XmitData]...) != 0 }

// counterNames has the names of the IBA, those of OFED 1.x, and ibdiagnet's, as plainName leaves them.
var counterNames = map[string]mad.Counter{
	"symbolerror": mad.SymbolErrors, "linkerrorrecovery": mad.LinkErrorRecoveries, "linkrecover": mad.LinkErrorRecoveries,
	"linkdowned": mad.LinkDowned, "linkdown": mad.LinkDowned, "rcverror": mad.RcvErrors,
	"rcvremotephysicalerror": mad.RcvRemotePhysicalErrors, "rcvremotephyserror": mad.RcvRemotePhysicalErrors,
	"rcvswitchrelayerror": mad.RcvSwitchRelayErrors, "rcvswrelayerror": mad.RcvSwitchRelayErrors,
	"xmitdiscard": mad.XmitDiscards, "xmitconstrainterror": mad.XmitConstraintErrors, "rcvconstrainterror": mad.RcvConstraintErrors,
	"locallinkintegrityerror": mad.LocalLinkIntegrityErrors, "linkintegrityerror": mad.LocalLinkIntegrityErrors,
	"excessivebufferoverrunerror": mad.ExcessiveBufferOverruns, "excbufoverrunerror": mad.ExcessiveBufferOverruns,
	"excesivebuffererror": mad.ExcessiveBufferOverruns, "excessivebuffererror": mad.ExcessiveBufferOverruns,
	"vl15dropped": mad.VL15Dropped, "xmitwait": mad.XmitWait,
	"xmitdata": mad.XmitData, "xmitbyte": mad.XmitData, "rcvdata": mad.RcvData, "rcvbyte": mad.RcvData,
	"xmitpkt": mad.XmitPackets, "rcvpkt": mad.RcvPackets, "multicastxmitpkt": multicastSent, "multicastrcvpkt": multicastReceived,
}

// notCounters stand among the counters. Unicast packets are the difference of two others, and
// the lab counts a start value under the first of its counter's details.
var notCounters = []string{
	"select", "counterselect", "counterselect2", "nodeguid", "guid", "number",
	"unicastxmitpkt", "unicastrcvpkt", "localphysicalerror", "dlidmappingerror", "inactivediscard",
}

func plainName(name string) string {
	name = strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(name), "_", ""), "xmt", "xmit")
	for _, suffix := range []string{"extended", "ext", "counter", "s"} {
		name = strings.TrimSuffix(name, suffix)
	}
	return strings.TrimPrefix(name, "port")
}

// set takes a value by its name. Of a short counter and its 64-bit twin, the higher one stands.
func (run *counterRun) set(one *sample, name, digits string) {
	// ibdiagnet2 writes NA, -1 or a value near 2^64 for what a port does not have.
	value := number(digits)
	if digits == "" || digits[0] < '0' || digits[0] > '9' || value > math.MaxInt64 && strings.HasPrefix(digits, "0xffffffffffff") {
		return
	}
	plain := plainName(name)
	counter, known := counterNames[plain]
	if known {
		one.values[counter], one.has = max(min(value, math.MaxInt64), one.values[counter]), one.has|1<<counter
	} else if value != 0 && len(run.unmodelled) < maxWarningsPerFile && !slices.Contains(notCounters, plain) && !slices.Contains(run.unmodelled, name) {
		run.unmodelled = append(run.unmodelled, strings.Clone(name))
	}
}

var (
	errorsHeading = text.Pattern(`^(?:Errors|Data Counters) for +(?:0x([0-9a-f]+) )?".*"$`)
	// OFED 1.x leaves the GUID to the heading.
	errorsRow   = text.Pattern(`^(?:GUID (0x[0-9a-f]{1,16}) port )?(\d+|ALL):`)
	errorsValue = text.Pattern(`^(\w+) == (\d+)(?: \([^()]*\))?$`)
	summaryLine = text.Pattern(`^## +(?:Summary: )?(\d+) (nodes checked|ports checked, (\d+)|PMA query failures)`)
	// hiddenCounter is a name in the list of suppressed counters, or one with its threshold.
	hiddenCounter = text.Pattern(`(\w+)(?: = (\d+))?`)
)

func readQueryErrors(e *evidence, s *section) error {
	run, end := &counterRun{section: s}, summary{printed: errorCounters | 1<<mad.XmitWait}
	var node mad.GUID
	var last place
	// whole has the rows from which nothing is missing.
	var whole []*sample
	ended := false
	for at, line := range s.lines() {
		last = at
		row, heading := errorsRow().FindStringSubmatch(line), errorsHeading().FindStringSubmatch(line)
		switch {
		case row != nil && row[2] == "ALL":
		case row != nil:
			one := &sample{at: at, guid: cmp.Or(mad.GUID(number(row[1])), node), port: portOf(row[2])}
			run.samples = append(run.samples, one)
			if run.setBracketed(one, line[len(row[0]):]) {
				whole = append(whole, one)
			} else {
				e.warn(at, "this line of ibqueryerrors is not whole, so only its whole values are used; %s", wrappedAdvice)
			}
		case heading != nil:
			node = mad.GUID(number("0x" + heading[1]))
			if line[0] == 'D' {
				end.printed = 0
			}
		case strings.HasPrefix(line, "## "):
			end.read(line)
			// The list of suppressed counters comes last.
			ended = strings.HasPrefix(line, "## Suppressed:") || end.nodes > 0 && end.ports == 0 && strings.HasSuffix(line, " found")
		case isRemark(line), strings.HasPrefix(line, "Link info:"), strings.HasPrefix(line, "Suppressing:"):
		case strings.Contains(line, "== ") || strings.HasSuffix(line, "]") || len(run.samples) > 0 && !ended:
			e.warn(at, "this is no line of ibqueryerrors, and is passed over; %s", wrappedAdvice)
		}
	}
	switch {
	case !ended || !strings.HasSuffix(s.content, "\n") && end.printed&errorCounters != errorCounters && end.printed != 0:
		e.warn(last, "ibqueryerrors has no summary here, so the file is cut short or from an early version; what it does not list is taken as not read")
	case end.printed != 0 && end.ports > 0 && end.badPorts != len(run.samples) && s.warnings == 0:
		e.warn(last, "the summary counts %d ports with errors, and the file lists %d; what it does not list is taken as not read", end.badPorts, len(run.samples))
	case s.warnings == 0:
		run.summary = &end
		for _, one := range whole {
			one.has |= end.printed
		}
	}
	e.counterRuns = append(e.counterRuns, run)
	return nil
}

func (s *summary) read(line string) {
	label, list, _ := strings.Cut(line, ":")
	switch parts := summaryLine().FindStringSubmatch(line); {
	case label == "## Suppressed" || label == "## Thresholds":
		for _, hidden := range hiddenCounter().FindAllStringSubmatch(list, -1) {
			if counter, known := counterNames[plainName(hidden[1])]; known && hidden[2] != "0" {
				s.printed &^= 1 << counter
			}
		}
	case parts == nil:
	case parts[2] == "nodes checked":
		s.nodes = countOf(parts[1])
	case parts[3] != "":
		s.ports, s.badPorts = countOf(parts[1]), countOf(parts[3])
	default:
		s.failures = countOf(parts[1])
	}
}

// setBracketed reads values such as [SymbolErrorCounter == 5], and reports whether that was all of a line.
func (run *counterRun) setBracketed(one *sample, rest string) bool {
	rest = strings.TrimSpace(rest)
	for rest != "" {
		inside, opened := strings.CutPrefix(rest, "[")
		field, after, closed := strings.Cut(inside, "]")
		parts := errorsValue().FindStringSubmatch(field)
		if !opened || !closed || parts == nil {
			return false
		}
		run.set(one, parts[1], parts[2])
		rest = strings.TrimSpace(after)
	}
	return true
}

var (
	perfHeading = text.Pattern(`^# Port (?:extended )?counters: Lid (\d+|0x[0-9a-f]+) port (\d+)`)
	perfValue   = text.Pattern(`^(\w+):\.*(0x[0-9a-f]+|\d+)$`)

	diagnetPort  = text.Pattern(`(?:Port=|/P)(\d+)\b`)
	diagnetWhere = text.Pattern(`(?i)\blid=(0x[0-9a-f]+) guid=(0x[0-9a-f]+)`)
	diagnetValue = text.Pattern(`^(\w+) ?= ?(0x[0-9a-fA-F]+|\d+|NA|N/A|-1)$`)
)

func readPerfquery(e *evidence, s *section) error {
	return e.readBlocks(s, perfValue(), func(line string) *sample {
		if heading := perfHeading().FindStringSubmatch(line); heading != nil {
			return &sample{lid: lidOf(heading[1]), port: portOf(heading[2])}
		}
		return nil
	})
}

// readDiagnetCounters reads the .pm file of ibdiagnet 1 or 2.
func readDiagnetCounters(e *evidence, s *section) error {
	return e.readBlocks(s, diagnetValue(), func(line string) *sample {
		if where, port := diagnetWhere().FindStringSubmatch(line), diagnetPort().FindStringSubmatch(line); where != nil && port != nil {
			return &sample{lid: lidOf(where[1]), guid: mad.GUID(number(where[2])), port: portOf(port[1])}
		}
		return nil
	})
}

// readBlocks reads the output of a tool that prints a heading for each port, and every counter on a line of its own.
func (e *evidence) readBlocks(s *section, valueLine *regexp.Regexp, readHeading func(string) *sample) error {
	run := &counterRun{section: s}
	if end := strings.LastIndexByte(s.content, '\n') + 1; valueLine.MatchString(s.content[end:]) {
		e.warn(place{s, s.before + strings.Count(s.content, "\n") + 1}, "the file ends within this line, so its value may be cut short")
	}
	var one *sample
	// named has the counters of the present block. One that comes again is another port's, whose heading is lost.
	named, headed := map[string]bool{}, false
	for at, line := range s.lines() {
		if value := valueLine.FindStringSubmatch(line); value != nil {
			if one != nil && named[value[1]] || !headed {
				e.warn(at, "these counters have no heading with a LID, and are passed over; %s", wrappedAdvice)
				one, headed = nil, true
			}
			if one != nil {
				named[value[1]] = true
				run.set(one, value[1], value[2])
			}
			continue
		}
		switch next := readHeading(line); {
		case next != nil:
			one, next.at, run.samples = next, at, append(run.samples, next)
			clear(named)
			headed = true
		case strings.HasPrefix(line, "# Port"): // another attribute, or counters by a route
			one, headed = nil, !strings.HasPrefix(line, "# Port counters") && !strings.HasPrefix(line, "# Port extended counters")
		case one != nil && !isRemark(line) && strings.Trim(line, "-") != "":
			e.warn(at, "this is no line of %s, and is passed over; %s", s.kind, wrappedAdvice)
		}
	}
	for _, one := range run.samples {
		if one.has&(1<<mad.RcvPackets) == 0 {
			e.warn(one.at, "the counters of this port stop before their end; %s", wrappedAdvice)
		}
	}
	e.counterRuns = append(e.counterRuns, run)
	return nil
}
