package spec

import (
	"fmt"
	"maps"
	"slices"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm"
)

// Twin is what a lab has from a running fabric, beside its shape, its counters and its faults.
type Twin struct {
	Files    []Reading
	Inferred []Inference
	// Chips is what the fabric's SM had set, by node GUID. It stands where no emulated SM runs.
	Chips map[mad.GUID]Running
	// Partitions, unless nil, is what an SM on a host starts with. PartitionsConf is the same as OpenSM's file.
	Partitions     sm.Partitions
	PartitionsConf string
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
	// Routes is a switch's unicast table, up to its LinearFDBTop.
	Routes []uint8
	// Armed and Active are port numbers.
	Armed, Active []int
	// PKeys has the partition tables that are not the factory's, by port number.
	PKeys map[int][]mad.PKey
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

// SetSMConfig lays JSON over the start-up configuration of every managed chassis, none of which has one yet.
func (s *Lab) SetSMConfig(config []byte) {
	for index := range s.Chassis {
		if s.Chassis[index].managed(s.Catalog) {
			s.Chassis[index].Config = config
		}
	}
}
