package traffic

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/isrsim/isrsim/internal/fabric"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/internal/mad"
)

// maxCheckedPairs is how many pairs of hosts one reachability check follows.
const maxCheckedPairs = 16_000_000

// noCounter is the Counter of a refusal that PortCounters does not show.
const noCounter = mad.CounterCount

// dataEnd is the port by which a host sends and receives data: its first Active one, or nil.
type dataEnd struct {
	port *fabric.Port
	// key is the port's own P_Key for the partition, or 0 if it is no member.
	key mad.PKey
}

func dataEndOf(host *room.Host, partition mad.PKey) dataEnd {
	for port := range host.Chip().Node().Ports {
		if port.State() != mad.PortActive {
			continue
		}
		if index := port.MatchPKey(cmp.Or(partition, mad.DefaultPKey) | mad.FullMember); index >= 0 {
			return dataEnd{port, port.PKey(index)}
		}
		return dataEnd{port: port}
	}
	return dataEnd{}
}

// send follows a data packet to the LID at which a receiver is thought to be.
func (from dataEnd) send(to dataEnd, lid mad.LID, crossed func(*fabric.Port)) fabric.Outcome {
	if from.key == 0 {
		return fabric.Outcome{Stop: fabric.WrongPartition, Port: from.port, Counter: noCounter}
	}
	outcome := from.port.Walk(fabric.Header{DLID: lid, PKey: from.key}, crossed)
	switch {
	case outcome.Stop != fabric.Arrived:
	case outcome.Port != to.port:
		outcome.Stop, outcome.Counter = "another port has the same LID", noCounter
	case !to.key.Admits(from.key):
		outcome.Stop, outcome.Counter = fabric.WrongPartition, noCounter
		if to.key != 0 {
			outcome.Stop = "both ports are limited members of the partition"
		}
	}
	return outcome
}

// Reachability says which hosts cannot reach which, by the chips' real tables.
type Reachability struct {
	Pairs       int `json:"pairs"`
	Unreachable int `json:"unreachable"`
	// Down lists the hosts without an Active port. Their pairs count as unreachable, and are not in Breaks.
	Down   []DownHost `json:"down"`
	Breaks []Break    `json:"breaks"`
	// Path lists the ports by which a packet leaves each node, if just one pair was checked.
	Path []string `json:"path"`
}

// DownHost is a host that can neither send nor receive.
type DownHost struct {
	Host   string `json:"host"`
	Reason string `json:"reason"`
}

// Break says that no host of From reaches any of To, and where the packets stop.
type Break struct {
	From   []string `json:"from"`
	To     []string `json:"to"`
	At     string   `json:"at"`
	Reason string   `json:"reason"`
}

// Reach follows a data packet from each sender to each receiver, and changes
// nothing. No names means all hosts, and partition 0 the default one.
func (t *Traffic) Reach(from, to []string, partition mad.PKey) (Reachability, error) {
	senders, err := t.room.HostsNamed(from)
	if err != nil {
		return Reachability{}, err
	}
	receivers, err := t.room.HostsNamed(to)
	if err != nil {
		return Reachability{}, err
	}
	senders, receivers = room.Distinct(senders), room.Distinct(receivers)
	if pairs := len(senders) * len(receivers); pairs > maxCheckedPairs {
		return Reachability{}, fmt.Errorf("that makes %d pairs of hosts, and one check follows %d at most; name some senders", pairs, maxCheckedPairs)
	}
	check := reachCheck{
		room: t.room, senders: senders, breakIndex: map[breakKey]int{}, crossed: func(*fabric.Port) {},
		result: Reachability{Down: []DownHost{}, Breaks: []Break{}, Path: []string{}},
	}
	if len(senders) == 1 && len(receivers) == 1 {
		check.crossed = func(out *fabric.Port) { check.result.Path = append(check.result.Path, t.room.NameOfPort(out)) }
	}
	for _, host := range room.Distinct(slices.Concat(senders, receivers)) {
		if !host.Active() {
			check.result.Down = append(check.result.Down, DownHost{host.Name, whyDown(host)})
		}
	}
	for _, host := range senders {
		check.ends = append(check.ends, dataEndOf(host, partition))
	}
	for _, host := range receivers {
		check.receiver(host, dataEndOf(host, partition))
	}
	return check.result, nil
}

// UnreachablePairs counts them in the default partition, in a lab of any size.
func (t *Traffic) UnreachablePairs() (count int, err error) {
	for hosts := range slices.Chunk(t.room.Hosts(), maxCheckedPairs/max(len(t.room.Hosts()), 1)) {
		names := make([]string, len(hosts))
		for index, host := range hosts {
			names[index] = host.Name
		}
		result, err := t.Reach(names, nil, 0)
		if err != nil {
			return 0, err
		}
		count += result.Unreachable
	}
	return count, nil
}

type reachCheck struct {
	room       *room.Room
	senders    []*room.Host
	ends       []dataEnd
	crossed    func(*fabric.Port)
	result     Reachability
	breakIndex map[breakKey]int
}

// stopPlace is a port that refuses packets, or the port 0 of a switch that has no route.
type stopPlace struct {
	port *fabric.Port
	why  fabric.Stop
}

type breakKey struct {
	stopPlace
	senders string
}

// receiver checks the paths to one host. Receivers that the same senders miss at the same place share a Break.
func (c *reachCheck) receiver(host *room.Host, to dataEnd) {
	var places []stopPlace
	stopped := map[stopPlace][]byte{}
	for i, from := range c.ends {
		if c.senders[i] == host {
			continue
		}
		c.result.Pairs++
		if from.port == nil || to.port == nil {
			c.result.Unreachable++
			continue
		}
		outcome := from.send(to, to.port.LID(), c.crossed)
		if outcome.Stop == fabric.Arrived {
			continue
		}
		c.result.Unreachable++
		place := stopPlace{outcome.Port, outcome.Stop}
		if outcome.Stop == fabric.NoRoute || outcome.Stop == fabric.Looping {
			place.port = place.port.EndPort()
		}
		if stopped[place] == nil {
			places = append(places, place)
		}
		stopped[place] = binary.BigEndian.AppendUint32(stopped[place], uint32(i))
	}
	for _, place := range places {
		key := breakKey{place, string(stopped[place])}
		index, known := c.breakIndex[key]
		if !known {
			found := Break{At: c.room.NameOfPort(place.port), Reason: string(place.why)}
			for sender := range slices.Chunk(stopped[place], 4) {
				found.From = append(found.From, c.senders[binary.BigEndian.Uint32(sender)].Name)
			}
			index = len(c.result.Breaks)
			c.breakIndex[key], c.result.Breaks = index, append(c.result.Breaks, found)
		}
		c.result.Breaks[index].To = append(c.result.Breaks[index].To, host.Name)
	}
}

func whyDown(host *room.Host) string {
	node := host.Chip().Node()
	if !node.Powered() {
		return "its adapter is not running"
	}
	for port := range node.Ports {
		if port.State() != mad.PortDown {
			return "its link is up, but no subnet manager has made it Active"
		}
	}
	return "it has no link"
}
