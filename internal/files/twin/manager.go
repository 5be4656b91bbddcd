package twin

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/files/topofile"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm"
	"github.com/isrsim/isrsim/internal/lab/spec"
)

// manager is a subnet manager that a tool has met, on the port with a GUID or a LID.
type manager struct {
	at   place
	guid mad.GUID
	lid  mad.LID
	// priority is negative if the tool does not say.
	priority int
	master   bool
}

var smInfoLine = text.Pattern(`^sminfo: sm lid \d+ sm guid (0x[0-9a-f]+),.* priority (\d+) state (\d)`)

func readSMInfo(e *evidence, s *section) error {
	for at, line := range s.lines() {
		if parts := smInfoLine().FindStringSubmatch(line); parts != nil {
			e.managers = append(e.managers, manager{at, mad.GUID(number(parts[1])), 0, countOf(parts[2]), mad.SMState(number(parts[3])) == mad.SMMaster})
		} else if strings.HasPrefix(line, "sminfo: sm ") {
			e.warn(at, "this line of sminfo is garbled, and is passed over; %s", wrappedAdvice)
		}
	}
	return nil
}

// readSMPorts reads the output of saquery -s. The master is the SM whose port has itself for its master.
func readSMPorts(e *evidence, s *section) error {
	var own mad.LID
	for at, line := range s.lines() {
		switch field := recordField().FindStringSubmatch(line); {
		case line == "IsSMdisabled ports":
			return nil
		case field != nil && field[1] == "base_lid":
			own = lidOf(field[2])
		case field != nil && field[1] == "master_sm_base_lid":
			e.managers = append(e.managers, manager{at, 0, own, -1, own == lidOf(field[2])})
		}
	}
	return nil
}

func (b *builder) portOfManager(m manager) *topofile.Port {
	if m.guid != 0 {
		return b.byGUID[m.guid]
	}
	return b.byLID[m.lid]
}

// findMaster returns the port of the last master that was seen, or nil. An SA that has answered shows that there was one.
func (b *builder) findMaster() (master *topofile.Port) {
	slices.SortStableFunc(b.managers, func(x, y manager) int { return compareTimes(x.at.section, y.at.section) })
	for _, m := range usable(b, b.managers, "SM", func(m manager) (place, bool) { return m.at, b.portOfManager(m) != nil }) {
		if !m.master {
			continue
		}
		if b.portOfManager(m) != master {
			master, b.twin.SM.Priority = b.portOfManager(m), nil
		}
		if m.priority >= 0 {
			b.twin.SM.Priority = new(uint8(min(m.priority, sm.MaxPriority)))
		}
		b.masterAt = m.at
	}
	if b.noSM.section != nil && (master != nil || len(b.groups) > 0) && (master == nil || !precedes(b.masterAt.section, b.noSM.section, copyTime)) {
		b.noSM = place{}
	}
	return master
}

// placeSM runs the SM where the master was seen, or else where a lab has it. It returns the SM's port, or nil if that is not known.
func (b *builder) placeSM(master *topofile.Port) *topofile.Port {
	stateKnown := slices.ContainsFunc(b.graph.Nodes, func(node *topofile.Node) bool { return len(b.running(node).Init) > 0 })
	first := b.inMain(b.graph.Nodes[0])
	switch {
	case b.noSM.section != nil:
		b.lab.WithoutSM = true
		b.infer(b.noSM, "no SM answered, so none runs until you start one")
	case master == nil && b.lids() == nil && stateKnown:
		b.lab.WithoutSM = true
		b.infer(first, "no port has a LID, so no SM runs until you start one")
	}
	if master == nil {
		master = b.usualSMPort()
		if master != nil && !b.lab.WithoutSM {
			b.infer(first, "no file says where the SM ran, so it runs on "+master.Node.LabName())
		}
		return master
	}
	b.masterAt.gives("the master on " + master.Node.LabName())
	home := b.chassisOf(master.Node)
	embedded := home != nil && home.HasSM(b.lab.Catalog)
	for index := range b.lab.Chassis {
		if c := &b.lab.Chassis[index]; c == home || !b.smLogged[c] {
			c.SMDisabled = c.HasSM(b.lab.Catalog) && c != home
		}
	}
	if !embedded {
		b.twin.SM.Port = master.OwnGUID()
	}
	return master
}

// usualSMPort returns the management port of the first chassis whose SM is on, or if none has an SM the first host's.
func (b *builder) usualSMPort() *topofile.Port {
	hasEmbedded := false
	for index := range b.lab.Chassis {
		c := &b.lab.Chassis[index]
		if !c.HasSM(b.lab.Catalog) {
			continue
		}
		if c.SMDisabled {
			hasEmbedded = true
			continue
		}
		// The first fabric board has the management port, and its name sorts first.
		var home *topofile.Node
		for _, node := range b.graph.Nodes {
			if node.IsManagedChip() && b.chassisOf(node) == c && (home == nil || node.LabName() < home.LabName()) {
				home = node
			}
		}
		if home != nil {
			return home.Port(0)
		}
		return nil
	}
	if hasEmbedded || len(b.lab.Hosts) == 0 || b.nodes[b.lab.Hosts[0].Chip.GUID] == nil {
		return nil
	}
	return b.nodes[b.lab.Hosts[0].Chip.GUID].FirstLink()
}

// chassisOf returns nil for a host.
func (b *builder) chassisOf(node *topofile.Node) *spec.Chassis {
	name := node.Chassis()
	if index := slices.IndexFunc(b.lab.Chassis, func(c spec.Chassis) bool { return c.Name == name }); index >= 0 {
		return &b.lab.Chassis[index]
	}
	return nil
}

// configureSMs gives each embedded SM the partitions, and the master its priority.
func (b *builder) configureSMs(home *spec.Chassis) {
	for index := range b.lab.Chassis {
		c := &b.lab.Chassis[index]
		if !c.HasSM(b.lab.Catalog) {
			continue
		}
		own := b.twin.SM.Partitions
		if logged := b.loggedPartitions[c].all; logged != nil && (c != home || own == nil) {
			own = logged
		}
		if own != nil {
			partitions, _ := json.Marshal(own) // they have been validated
			entryOf(b.settings, c).set("sm.partitions", partitions)
		}
		if b.twin.SM.Priority != nil && c == home {
			entryOf(b.settings, c).set("sm.priority", fmt.Append(nil, *b.twin.SM.Priority))
		}
	}
	for c, settings := range b.settings {
		c.Config, _ = json.Marshal(settings) // it holds only JSON
	}
}
