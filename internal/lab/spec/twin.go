package spec

import (
	"fmt"
	"maps"
	"slices"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm"
	"github.com/isrsim/isrsim/internal/ib/sm/sa"
)

// Twin is what a lab has from a running fabric, beside its shape, its counters and its faults.
type Twin struct {
	Files    []Reading
	Inferred []Inference
	// Chips is what the fabric's SM had set, by node GUID.
	Chips map[mad.GUID]*Running
	SM    SeenSM
}

// SeenSM is the master SM of a twin's fabric.
type SeenSM struct {
	// Port is the GUID of the host's or plain switch's port that it runs on. With 0 it runs where any lab's does.
	Port mad.GUID
	// Priority and Partitions, unless nil, are what it starts with there. An embedded SM has them in its chassis's Config.
	Priority   *uint8
	Partitions sm.Partitions
	Groups     []sa.SeenGroup
}

// Reading says what one file is, and what it gave.
type Reading struct {
	File string `json:"file"`
	Kind string `json:"kind"`
	Gave string `json:"gave"`
}

// Inference is something in a twin that no file shows, and the line that it follows from.
type Inference struct {
	File string `json:"file" doc:"The file that it follows from."`
	Line int    `json:"line" doc:"The line in that file."`
	Text string `json:"text" doc:"What was seen, and what the lab has for it."`
}

func (i Inference) String() string { return fmt.Sprintf("%s:%d: %s", i.File, i.Line, i.Text) }

// Running is what an SM has set in one chip.
type Running struct {
	// Routes is a switch's unicast table, up to its LinearFDBTop, and Multicast its multicast table. Each is nil if it is not known.
	Routes    []uint8
	Multicast map[mad.LID]fabric.PortSet
	// Init, Armed and Active are port numbers.
	Init, Armed, Active []int
	// MulticastPackets is how many of a port's packets, sent and received, were multicast ones.
	MulticastPackets map[int][2]uint64
	// PKeys has the partition tables that are not the factory's, by port number.
	PKeys map[int][]mad.PKey
}

// The longest partition table that a twin keeps, and the multicast LIDs that every modelled switch has.
const (
	MaxPKeys  = 256
	MaxGroups = 1024
)

// StateOf returns the state that a port was seen in, or 0.
func (r *Running) StateOf(port int) mad.PortState {
	switch {
	case r == nil:
		return 0
	case slices.Contains(r.Active, port):
		return mad.PortActive
	case slices.Contains(r.Armed, port):
		return mad.PortArmed
	case slices.Contains(r.Init, port):
		return mad.PortInit
	default:
		return 0
	}
}

// Chips yields the chips that the spec describes.
func (s *Lab) Chips(yield func(*Chip) bool) {
	for _, c := range s.Chassis {
		for _, slot := range slices.Sorted(maps.Keys(c.Slots)) {
			for index := range c.Slots[slot].Chips {
				if !yield(&c.Slots[slot].Chips[index]) {
					return
				}
			}
		}
	}
	for index := range s.Hosts {
		if !yield(&s.Hosts[index].Chip) {
			return
		}
	}
}

// Port returns the entry for a port, which it adds if need be. It is good until the next call.
func (c *Chip) Port(number int) *Port {
	index := slices.IndexFunc(c.Ports, func(port Port) bool { return port.Number == number })
	if index < 0 {
		index, c.Ports = len(c.Ports), append(c.Ports, Port{Number: number})
	}
	return &c.Ports[index]
}
