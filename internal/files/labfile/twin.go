package labfile

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/internal/base/yamlfile"
	"github.com/isrsim/isrsim/internal/files/twin"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/ib/sm"
	"github.com/isrsim/isrsim/internal/ib/sm/sa"
	"github.com/isrsim/isrsim/internal/lab"
	labspec "github.com/isrsim/isrsim/internal/lab/spec"
	"github.com/isrsim/isrsim/sma"
)

type twinItem struct {
	Line       int
	Inferred   []labspec.Inference `json:"inferred" doc:"What no file showed, each with the line that it follows from."`
	Partitions string              `json:"partitions" doc:"The partitions of an SM that runs on a host, written as in partitions.conf. sm.partitions overrides it."`
	SM         *seenSMItem         `json:"sm" doc:"The SM that was seen."`
	Chips      []runningItem       `json:"chips" doc:"What the fabric's SM had set. It stands until a port changes or the SM sweeps."`
}

type seenSMItem struct {
	Port       mad.GUID      `json:"port_guid" doc:"The port of the host or plain switch that it runs on. Default: as in any lab."`
	Priority   *uint8        `json:"priority" max:"15" doc:"Its priority there."`
	Partitions sm.Partitions `json:"partitions" doc:"Its partitions there."`
	Groups     []groupItem   `json:"groups" doc:"The multicast groups."`
}

type groupItem struct {
	Line    int
	GID     string     `json:"gid" required:"" doc:"Such as ff12:401b:ffff::ffff:ffff."`
	LID     uint16     `json:"lid" required:"" doc:"The multicast LID."`
	PKey    uint16     `json:"pkey" required:"" doc:"The partition's key."`
	Rate    uint8      `json:"rate" required:"" doc:"The rate's code, such as 3 for 10 Gb/s."`
	MTU     uint8      `json:"mtu" required:"" doc:"The MTU's code, such as 4 for 2048 bytes."`
	SL      uint8      `json:"sl" doc:"The service level."`
	Members []mad.GUID `json:"members" doc:"The members' port GUIDs."`
}

type runningItem struct {
	Line             int
	GUID             mad.GUID      `json:"guid" required:"" doc:"The chip's node GUID."`
	Active           []int         `json:"active" doc:"The ports that are Active."`
	Armed            []int         `json:"armed" doc:"The ports that are Armed."`
	Init             []int         `json:"init" doc:"The ports that are in Init."`
	Routes           string        `json:"routes" doc:"The unicast table from LID 0 on: two hex digits for each LID's port, ff for none."`
	Multicast        named[string] `json:"multicast" doc:"The multicast table: the ports' numbers by LID, such as 0xc000: 1 2 24."`
	PKeys            named[string] `json:"pkeys" doc:"Partition tables by port, such as 0x7fff 0x8001."`
	MulticastPackets named[string] `json:"multicast_packets" doc:"The multicast packets that a port has sent and received, such as 100 500."`
}

func (r *reader) readTwin(item *twinItem) (err error) {
	if item == nil {
		return nil
	}
	if r.spec.Twin != nil {
		return yamlfile.Errorf(item.Line, "the base is tool output, which says all this; leave twin out")
	}
	read := &labspec.Twin{Inferred: item.Inferred, Chips: map[mad.GUID]*labspec.Running{}}
	read.SM, err = cmp.Or(item.SM, &seenSMItem{}).read()
	if err == nil && item.Partitions != "" && read.SM.Partitions == nil {
		read.SM.Partitions, err = twin.ParsePartitions(item.Partitions)
	}
	if err != nil {
		return yamlfile.At(item.Line, err)
	}
	known := map[mad.GUID]bool{}
	for chip := range r.spec.Chips {
		known[chip.GUID] = true
	}
	for _, chip := range item.Chips {
		if !known[chip.GUID] {
			r.warn(chip.Line, "no chip of the lab has the GUID %s, so this entry does nothing", chip.GUID)
		}
		read.Chips[chip.GUID], err = chip.read()
		if err != nil {
			return yamlfile.At(chip.Line, err)
		}
	}
	r.spec.Twin = read
	return nil
}

func (item *seenSMItem) read() (labspec.SeenSM, error) {
	seen := labspec.SeenSM{Port: item.Port, Priority: item.Priority, Partitions: item.Partitions}
	for _, g := range item.Groups {
		address, _ := netip.ParseAddr(g.GID) // one that is none is no multicast address either
		group := sa.SeenGroup{GID: address.As16(), LID: mad.LID(g.LID), PKey: mad.PKey(g.PKey), Rate: mad.Rate(g.Rate), MTU: mad.MTU(g.MTU), SL: g.SL, Members: g.Members}
		taken := slices.ContainsFunc(seen.Groups, func(other sa.SeenGroup) bool { return other.GID == group.GID || other.LID == group.LID })
		if !group.Valid() || taken || group.LID >= mad.FirstMulticastLID+labspec.MaxGroups {
			return seen, yamlfile.Errorf(g.Line, "a group needs a multicast GID and a LID from 0xc000 to 0xc3ff of its own, a key, and the codes of a rate and an MTU")
		}
		seen.Groups = append(seen.Groups, group)
	}
	return seen, seen.Partitions.Validate()
}

// readNumbers reads entries such as "3: 0x7fff 0x8001", whose values have up to a number of bits.
func readNumbers(entries named[string], bits, most int, take func(key int, values []uint64)) error {
	for _, e := range entries {
		key, err := strconv.ParseUint(e.Key, 0, 16)
		if err != nil {
			return fmt.Errorf("%.40q is not a port's number or a LID", e.Key)
		}
		var values []uint64
		for word := range strings.FieldsSeq(e.Value) {
			value, err := strconv.ParseUint(word, 0, bits)
			values = append(values, value)
			if err != nil || len(values) > most {
				return fmt.Errorf("%s takes up to %d numbers of %d bits; %.40q does not fit", e.Key, most, bits, word)
			}
		}
		take(int(key), values)
	}
	return nil
}

func (item runningItem) read() (running *labspec.Running, err error) {
	running = &labspec.Running{Init: item.Init, Armed: item.Armed, Active: item.Active, PKeys: map[int][]mad.PKey{}, MulticastPackets: map[int][2]uint64{}}
	running.Routes, err = hex.DecodeString(item.Routes)
	if err != nil || len(running.Routes) > int(mad.LastUnicastLID)+1 {
		return running, fmt.Errorf("routes takes two hex digits for each LID from 0 to at most %d", mad.LastUnicastLID)
	}
	if item.Multicast != nil {
		running.Multicast = map[mad.LID]fabric.PortSet{}
	}
	errKeys := readNumbers(item.PKeys, 16, labspec.MaxPKeys, func(port int, keys []uint64) {
		running.PKeys[port] = []mad.PKey{}
		for _, key := range keys {
			running.PKeys[port] = append(running.PKeys[port], mad.PKey(key))
		}
	})
	errTable := readNumbers(item.Multicast, 8, mad.AllPorts, func(lid int, numbers []uint64) {
		var ports fabric.PortSet
		for _, number := range numbers {
			ports[number/16] |= 1 << (number % 16)
		}
		running.Multicast[mad.LID(lid)] = ports
	})
	errPackets := readNumbers(item.MulticastPackets, 63, 2, func(port int, counts []uint64) {
		running.MulticastPackets[port] = [2]uint64(append(counts, 0, 0))
	})
	return running, cmp.Or(errKeys, errTable, errPackets)
}

// captureTwin returns nil for a lab that is no twin.
func captureTwin(l *lab.Lab) *twinItem {
	origin := l.Origin().Twin
	if origin == nil {
		return nil
	}
	item := &twinItem{Inferred: origin.Inferred, SM: &seenSMItem{Port: origin.SM.Port, Priority: origin.SM.Priority, Partitions: origin.SM.Partitions}}
	for _, g := range origin.SM.Groups {
		item.SM.Groups = append(item.SM.Groups, groupItem{0, g.GID.String(), uint16(g.LID), uint16(g.PKey), uint8(g.Rate), uint8(g.MTU), g.SL, g.Members})
	}
	seen := map[*fabric.Node]bool{}
	for chip := range l.Chips {
		if node := chip.Node(); !seen[node] && node.Powered() {
			seen[node], item.Chips = true, append(item.Chips, captureRunning(l.OwnIdentity(chip).NodeGUID, chip))
		}
	}
	return item
}

func captureRunning(guid mad.GUID, chip *sma.Agent) runningItem {
	item, node := runningItem{GUID: guid}, chip.Node()
	if node.IsSwitch() {
		item.captureTables(node)
	}
	for number := range node.Spec().Ports + 1 {
		port := node.Port(number)
		if port == nil {
			continue
		}
		switch port.State() {
		case mad.PortActive:
			item.Active = append(item.Active, number)
		case mad.PortArmed:
			item.Armed = append(item.Armed, number)
		case mad.PortInit:
			item.Init = append(item.Init, number)
		}
		if packets := chip.MulticastPackets(port); packets != [2]uint64{} {
			item.MulticastPackets.add(strconv.Itoa(number), fmt.Sprint(packets[0], packets[1]))
		}
		if !port.IsEndPort() {
			continue
		}
		var keys []string
		for index := range labspec.MaxPKeys {
			if key := port.PKey(index); key != 0 || index == 0 {
				keys = append(keys, fmt.Sprintf("0x%04x", uint16(key)))
			}
		}
		if !slices.Equal(keys, []string{"0xffff"}) {
			item.PKeys.add(strconv.Itoa(number), strings.Join(keys, " "))
		}
	}
	return item
}

func (item *runningItem) captureTables(node *fabric.Node) {
	routes := make([]uint8, min(node.LinearTop(), mad.LastUnicastLID)+1)
	for lid := range routes {
		routes[lid] = node.Route(mad.LID(lid))
	}
	item.Routes = hex.EncodeToString(routes)
	for lid := mad.FirstMulticastLID; lid < mad.FirstMulticastLID+labspec.MaxGroups; lid++ {
		ports := node.MulticastPorts(lid)
		// The first LID is always written, so that a table which is empty differs from one that is not known.
		if ports == (fabric.PortSet{}) && lid != mad.FirstMulticastLID {
			continue
		}
		var numbers []string
		for number := range node.Spec().Ports + 1 {
			if ports.Has(uint8(number)) {
				numbers = append(numbers, strconv.Itoa(number))
			}
		}
		item.Multicast.add(fmt.Sprintf("0x%04x", uint16(lid)), strings.Join(numbers, " "))
	}
}
