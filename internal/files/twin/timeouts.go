package twin

import (
	"strings"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/files/topofile"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// timeout is a request that got no answer: an SMP on a directed route, or a query for counters by LID.
type timeout struct {
	at place
	// route starts with the 0 that tools print, and is "" for counters.
	route     string
	lid       mad.LID
	attribute mad.Attribute
	port      int
}

const directed = `DR path (?:slid \d+; dlid \d+; )?(0(?:,\d+)*)`

var (
	smpTimeout   = text.Pattern(`umad \(` + directed + ` Attr (0x[0-9a-f]+):(\d+)\) bad status 110`)
	oldNodeInfo  = text.Pattern(`NodeInfo on ` + directed + ` failed`)
	oldPortInfo  = text.Pattern(`can't reach node ` + directed + ` port (\d+)`)
	noCounters   = text.Pattern(`(\w+) query failed on .*?(?:, Lid (\d+))? port (\d+)$`)
	noDiagnetPMs = text.Pattern(`"pmGetPortCounters (0x[0-9a-fA-F]+) (\d+)" failed`)
	noTableBlock = text.Pattern(`^SubnGet\((LFT|MFT)\) failed .* Node GUID (0x[0-9a-f]+) .* AM (0x[0-9a-f]+)$`)
)

const (
	// timeoutHints are parts of those messages, by which one that is garbled can be told from others.
	timeoutHints   = "bad status 110|; Connection timed out|NodeInfo on DR|skipping port|can't reach node|query failed on"
	garbledTimeout = "this time-out is garbled, or of a form that isrsim does not know, and is passed over"
)

// tableBlock is a block of a switch's unicast table, or anyMulticastBlock.
type tableBlock struct {
	node  mad.GUID
	block int
}

const anyMulticastBlock = -1

// readMessages takes the tools' warnings, which can be in a file of their own or within any output.
func (e *evidence) readMessages(s *section, messages []topofile.Message) {
	before := len(e.timeouts) + len(e.failedBlocks)
	for _, message := range messages {
		at := place{s, s.before + message.Line}
		block := noTableBlock().FindStringSubmatch(message.Text)
		switch found, isTimeout := timeoutOf(at, message.Text); {
		case isTimeout:
			e.timeouts = append(e.timeouts, found)
		case block != nil && block[1] == "LFT":
			e.failedBlocks[tableBlock{mad.GUID(number(block[2])), countOf(block[3])}] = true
		case block != nil:
			e.failedBlocks[tableBlock{mad.GUID(number(block[2])), anyMulticastBlock}] = true
		case strings.HasSuffix(message.Text, "sminfo: iberror: failed: query"), strings.Contains(message.Text, "sminfo: iberror: failed: can't resolve sm port"):
			e.noSM = at
			s.gives("no SM answered")
		case hasAny(message.Text, timeoutHints):
			e.warn(at, garbledTimeout)
		}
	}
	if count := len(e.timeouts) + len(e.failedBlocks) - before; count > 0 {
		s.gives(text.Count(count, "unanswered request"))
	}
}

// readDiagnetLog finds the queries that ibdiagnet 1 reports as failed.
func readDiagnetLog(e *evidence, s *section) error {
	for at, line := range s.lines() {
		if parts := noDiagnetPMs().FindStringSubmatch(line); parts != nil {
			e.timeouts = append(e.timeouts, timeout{at: at, lid: lidOf(parts[1]), attribute: mad.AttrPortCounters, port: portOf(parts[2])})
			s.gave = "unanswered requests"
		} else if hasAny(line, timeoutHints) {
			e.warn(at, garbledTimeout)
		}
	}
	return nil
}

func timeoutOf(at place, message string) (timeout, bool) {
	if parts := smpTimeout().FindStringSubmatch(message); parts != nil {
		return timeout{at: at, route: parts[1], attribute: mad.Attribute(number(parts[2])), port: int(number(parts[3]) & 0xff)}, true
	}
	if parts := oldNodeInfo().FindStringSubmatch(message); parts != nil {
		return timeout{at: at, route: parts[1], attribute: mad.AttrNodeInfo}, true
	}
	if parts := oldPortInfo().FindStringSubmatch(message); parts != nil {
		return timeout{at: at, route: parts[1], attribute: mad.AttrPortInfo, port: portOf(parts[2])}, true
	}
	parts := noCounters().FindStringSubmatch(message)
	if parts == nil {
		return timeout{}, false
	}
	// The detail counters are optional, so a failure to read them has no attribute here and leads to no fault.
	return timeout{at: at, lid: lidOf(parts[2]), attribute: counterAttributes[parts[1]], port: portOf(parts[3])}, true
}

var counterAttributes = map[string]mad.Attribute{
	"classportinfo": mad.AttrClassPortInfo, "IB_GSI_PORT_COUNTERS": mad.AttrPortCounters, "IB_GSI_PORT_COUNTERS_EXT": mad.AttrPortCountersExtended,
}
