package record

import (
	"encoding/json"
	"hash/crc32"
	"maps"
	"math"
	"slices"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/flash/redact"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/event"
)

// Digest has a checksum for each part of a lab's state. A part that only one of two digests has is not compared.
type Digest map[string]uint32

// Differences names the parts in which two digests differ.
func (d Digest) Differences(other Digest) (parts []string) {
	for _, part := range slices.Sorted(maps.Keys(d)) {
		if sum, has := other[part]; has && sum != d[part] {
			parts = append(parts, part)
		}
	}
	return parts
}

// sum is FNV-1a taken a word at a time. Recordings hold its results, so it may not change.
type sum uint64

func (s *sum) add(values ...uint64) {
	for _, value := range values {
		*s = (*s ^ sum(value)) * 0x100000001b3
		*s ^= *s >> 32
	}
}

func (s *sum) addBytes(data []byte) {
	s.add(uint64(len(data)), uint64(crc32.Checksum(data, castagnoli)))
}

func (s *sum) addText(text string) {
	for index := range len(text) {
		*s = (*s ^ sum(text[index])) * 0x100000001b3
	}
	s.add(uint64(len(text)))
}

// digester takes digests of one lab, on the model's goroutine.
type digester struct {
	lab *lab.Lab
	// events leaves out their wording, which a later release may improve.
	events sum
	// settings has the sum of each switch's, until they change.
	settings map[*chassis.Chassis]sum
}

// newDigester is called before the lab's clock has run.
func newDigester(l *lab.Lab) *digester {
	d := &digester{lab: l, settings: map[*chassis.Chassis]sum{}}
	l.Journal.Added.Watch(func(e event.Event) {
		d.events.add(uint64(l.Clock.Elapsed()))
		d.events.addText(string(e.Kind))
		d.events.addText(e.Source)
	})
	for _, c := range l.AllChassis() {
		c.Configured.Watch(func(chassis.Config) { delete(d.settings, c) })
	}
	return d
}

// Take returns the digest of the present state.
func (d *digester) Take() Digest {
	var ports, counters, tables, readings, stored sum
	addChip := func(node *fabric.Node) {
		for port := range node.Ports {
			ports.add(uint64(port.State())<<56 | uint64(port.PhysState())<<48 | uint64(port.Width())<<40 | uint64(port.Speed())<<32 | uint64(port.LID()))
			totals := port.Totals()
			counters.add(totals[:]...)
		}
		for block := 0; node.IsSwitch() && block <= int(node.LinearTop())/mad.LinearBlockSize; block++ {
			tables.addBytes(node.LinearBlock(block))
		}
	}
	for _, c := range d.lab.AllChassis() {
		for _, slot := range c.Slots() {
			ports.addText(string(slot.Condition()))
			if part := slot.Part(); part != nil {
				for _, chip := range part.Chips {
					addChip(chip.Node())
				}
			}
		}
		for _, sensor := range c.Sensors() {
			readings.add(uint64(int64(math.Round(sensor.Value * 10))))
		}
		if c.Managed() {
			d.addFlash(&stored, c)
		}
	}
	for _, host := range d.lab.Hosts() {
		if host.Adapter() != nil {
			addChip(host.Chip().Node())
		}
	}
	return Digest{
		"events": uint32(d.events), "ports": uint32(ports), "counters": uint32(counters),
		"tables": uint32(tables), "sensors": uint32(readings), "flash": uint32(stored),
	}
}

// addFlash leaves out passwords and the content of files, since a portable recording has stand-ins in both.
func (d *digester) addFlash(to *sum, c *chassis.Chassis) {
	settings, known := d.settings[c]
	if !known {
		encoded, _ := json.Marshal(c.Config()) // settings are stored as JSON
		public, _ := redact.File(encoded)
		settings.addBytes(public)
		d.settings[c] = settings
	}
	to.add(uint64(settings))
	banks, _ := c.SoftwareBanks()
	for _, bank := range banks.Banks {
		to.addText(bank.Version)
	}
	files, _ := c.Files().List()
	for _, file := range files {
		to.addText(file.Name)
	}
}
