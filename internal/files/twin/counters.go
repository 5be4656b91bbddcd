package twin

import (
	"cmp"
	"math"
	"regexp"
	"strings"

	"github.com/isrsim/isrsim/internal/ib/mad"
)

// counterRun is one run of a tool that reads counters.
type counterRun struct {
	*section
	samples []*sample
	// whole says that it asked every port for its errors, so that a port which it does not list had none.
	whole bool
}

// sample is what one port's counters showed. A tool names the port by its GUID, its LID or both.
type sample struct {
	at     place
	guid   mad.GUID
	lid    mad.LID
	port   int
	values [mad.CounterCount]uint64
	// has is a bit for each counter that was read.
	has uint32
}

const errorCounters = 1<<mad.XmitData - 1

func (s *sample) set(counter mad.Counter, value uint64) {
	s.values[counter], s.has = min(value, math.MaxInt64), s.has|1<<counter
}

// counterNamed has the names of the IBA, those of OFED 1.x, and ibdiagnet's, without case, underscores and a leading "port".
var counterNamed = map[string]mad.Counter{
	"symbolerrorcounter": mad.SymbolErrors, "symbolerrors": mad.SymbolErrors,
	"linkerrorrecoverycounter": mad.LinkErrorRecoveries, "linkrecovers": mad.LinkErrorRecoveries,
	"linkdownedcounter": mad.LinkDowned, "linkdowned": mad.LinkDowned, "linkdowncounter": mad.LinkDowned,
	"rcverrors":               mad.RcvErrors,
	"rcvremotephysicalerrors": mad.RcvRemotePhysicalErrors, "rcvremotephyserrors": mad.RcvRemotePhysicalErrors,
	"rcvswitchrelayerrors": mad.RcvSwitchRelayErrors, "rcvswrelayerrors": mad.RcvSwitchRelayErrors,
	"xmitdiscards": mad.XmitDiscards, "xmtdiscards": mad.XmitDiscards, "xmitdiscard": mad.XmitDiscards,
	"xmitconstrainterrors": mad.XmitConstraintErrors, "xmtconstrainterrors": mad.XmitConstraintErrors,
	"rcvconstrainterrors":      mad.RcvConstraintErrors,
	"locallinkintegrityerrors": mad.LocalLinkIntegrityErrors, "linkintegrityerrors": mad.LocalLinkIntegrityErrors,
	"excessivebufferoverrunerrors": mad.ExcessiveBufferOverruns, "excbufoverrunerrors": mad.ExcessiveBufferOverruns,
	"excesivebuffererrors": mad.ExcessiveBufferOverruns, "excessivebuffererrors": mad.ExcessiveBufferOverruns,
	"vl15dropped": mad.VL15Dropped,
	"xmitdata":    mad.XmitData, "xmtdata": mad.XmitData, "xmtbytes": mad.XmitData, "xmitdataextended": mad.XmitData,
	"rcvdata": mad.RcvData, "rcvbytes": mad.RcvData, "rcvdataextended": mad.RcvData,
	"xmitpkts": mad.XmitPackets, "xmtpkts": mad.XmitPackets, "xmitpktsextended": mad.XmitPackets,
	"rcvpkts": mad.RcvPackets, "rcvpktsextended": mad.RcvPackets,
	"xmitwait": mad.XmitWait, "xmtwait": mad.XmitWait,
}

func (s *sample) setNamed(name, value string) {
	if counter, known := counterNamed[strings.TrimPrefix(strings.ToLower(strings.ReplaceAll(name, "_", "")), "port")]; known {
		s.set(counter, max(number(value), s.values[counter]))
	}
}

var (
	errorsHeading = regexp.MustCompile(`^(?:Errors|Data Counters) for (?:0x([0-9a-f]+) )?".*"$`)
	// OFED 1.x leaves the GUID to the heading.
	errorsRow   = regexp.MustCompile(`^(?:GUID (0x[0-9a-f]{1,16}) port )?(\d+|ALL):`)
	errorsValue = regexp.MustCompile(`^(\w+) == (\d+)(?: \([\d.]+\w*\))?$`)
)

func readQueryErrors(e *evidence, s *section) error {
	run := &counterRun{section: s}
	var node mad.GUID
	var last place
	ended, data, partial := false, false, false
	for at, line := range s.lines() {
		last = at
		if row := errorsRow.FindStringSubmatch(line); row != nil {
			one := &sample{at: at, guid: cmp.Or(mad.GUID(number(row[1])), node), port: portOf(row[2])}
			if !data {
				one.has = errorCounters | 1<<mad.XmitWait
			}
			if !one.setBracketed(line[len(row[0]):]) {
				return at.errorf("this line of ibqueryerrors is not whole; %s", wrappedAdvice)
			}
			ended = false
			if row[2] != "ALL" {
				run.samples = append(run.samples, one)
			}
			continue
		}
		switch heading := errorsHeading.FindStringSubmatch(line); {
		case heading != nil:
			node, data, ended = mad.GUID(number("0x"+heading[1])), line[0] == 'D', false
		case strings.HasPrefix(line, "## Summary: "):
			ended = true
		case strings.HasPrefix(line, "## Suppressed: "), strings.HasPrefix(line, "Suppressing:"), strings.HasPrefix(line, "## Thresholds: ") && strings.ContainsAny(thresholdValues(line), "123456789"):
			partial = true
		case isRemark(line), strings.HasPrefix(line, "Link info:"):
		case strings.Contains(line, "== ") || strings.HasSuffix(line, "]") || len(run.samples) > 0 && !ended:
			return at.errorf("this is no line of ibqueryerrors; %s", wrappedAdvice)
		}
	}
	if !ended {
		e.warn(last, "ibqueryerrors has no summary here, so the file is cut short or from an early version; ports that it does not list are taken as not read")
	}
	if partial {
		// What is not printed may be anything.
		for _, one := range run.samples {
			for counter, value := range one.values {
				if value == 0 {
					one.has &^= 1 << counter
				}
			}
		}
	}
	run.whole = ended && !partial && !data
	e.counterRuns = append(e.counterRuns, run)
	return nil
}

var thresholdName = regexp.MustCompile(`\w+ =`)

func thresholdValues(line string) string { return thresholdName.ReplaceAllString(line, "") }

// setBracketed reads values such as [SymbolErrorCounter == 5], and reports whether that was all of a line.
func (s *sample) setBracketed(rest string) bool {
	rest = strings.TrimSpace(rest)
	if !strings.HasPrefix(rest, "[") || !strings.HasSuffix(rest, "]") {
		return false
	}
	for field := range strings.SplitSeq(rest[1:len(rest)-1], "] [") {
		parts := errorsValue.FindStringSubmatch(field)
		if parts == nil {
			return false
		}
		s.setNamed(parts[1], parts[2])
	}
	return true
}

var (
	perfHeading = regexp.MustCompile(`^# Port (?:extended )?counters: Lid (\d+|0x[0-9a-f]+) port (\d+)`)
	perfValue   = regexp.MustCompile(`^(\w+):\.*(0x[0-9a-f]+|\d+)$`)
)

func readPerfquery(e *evidence, s *section) error {
	run := &counterRun{section: s}
	var one *sample
	for at, line := range s.lines() {
		if heading := perfHeading.FindStringSubmatch(line); heading != nil {
			one = &sample{at: at, lid: lidOf(heading[1]), port: portOf(heading[2])}
			run.samples = append(run.samples, one)
		} else if strings.HasPrefix(line, "# Port") {
			one = nil // another attribute
		} else if value := perfValue.FindStringSubmatch(line); value != nil && one != nil {
			one.setNamed(value[1], value[2])
		} else if one != nil && !isRemark(line) && (one.has&(1<<mad.RcvPackets) == 0 || strings.Contains(line, ":..")) && !strings.HasSuffix(line, ")") {
			return at.errorf("this is no line of perfquery; %s", wrappedAdvice)
		}
	}
	return e.addBlocks(run)
}

var (
	diagnetPort  = regexp.MustCompile(`(?:Port=|/P)(\d+)\b`)
	diagnetWhere = regexp.MustCompile(`(?i)\blid=(0x[0-9a-f]+) guid=(0x[0-9a-f]+)`)
	diagnetValue = regexp.MustCompile(`^(\w+) ?= ?(0x[0-9a-fA-F]+|\d+|NA|N/A|-1)$`)
)

// readDiagnetCounters reads the .pm file of ibdiagnet 1 or 2.
func readDiagnetCounters(e *evidence, s *section) error {
	run := &counterRun{section: s}
	var one *sample
	for at, line := range s.lines() {
		if value := diagnetValue.FindStringSubmatch(line); value != nil && one != nil {
			if value[2][0] <= '9' && value[2] != "-1" {
				one.setNamed(value[1], value[2])
			}
		} else if where, port := diagnetWhere.FindStringSubmatch(line), diagnetPort.FindStringSubmatch(line); where != nil && port != nil {
			one = &sample{at: at, lid: lidOf(where[1]), guid: mad.GUID(number(where[2])), port: portOf(port[1])}
			run.samples = append(run.samples, one)
		} else if !isRemark(line) && strings.Trim(line, "-") != "" && (one != nil && !strings.Contains(line, "=") || strings.Contains(line, "=0x") && one == nil || where != nil) {
			return at.errorf("this is no line of ibdiagnet's counters; %s", wrappedAdvice)
		}
	}
	return e.addBlocks(run)
}

// addBlocks takes the samples of a tool that prints every counter on a line of its own.
func (e *evidence) addBlocks(run *counterRun) error {
	for _, one := range run.samples {
		if one.has&(1<<mad.RcvPackets) == 0 {
			return one.at.errorf("the counters of this port stop before their end; %s", wrappedAdvice)
		}
	}
	if last := len(run.samples) - 1; last >= 0 && !strings.HasSuffix(run.content, "\n") {
		e.warn(run.samples[last].at, "the file ends within a line, so the last counter of this port may be cut short")
	}
	e.counterRuns = append(e.counterRuns, run)
	return nil
}
