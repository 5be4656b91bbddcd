package traffic

import (
	"context"
	"math"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab/room"
)

// A check of more than maxFullyListedPairs stops listing breaks once they hold maxListedNames,
// since a list of all could be larger than any memory.
const (
	maxFullyListedPairs = 16_000_000
	maxListedNames      = 1_000_000
)

// Reachability says which hosts cannot reach which, by the chips' real tables.
type Reachability struct {
	Pairs       int `json:"pairs"`
	Unreachable int `json:"unreachable"`
	// Down lists the hosts without an Active port. Their pairs count as unreachable, and are not in Breaks.
	Down   []DownHost `json:"down"`
	Breaks []Break    `json:"breaks"`
	// Unlisted counts the unreachable pairs for which Breaks had no room.
	Unlisted int `json:"unlisted,omitempty"`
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

// ReachCheck is a reachability check in three steps, of which the long one does not hold the lab:
// PlanReach on the model's goroutine, Run outside it, and NamePlaces on it again.
type ReachCheck struct {
	room   *room.Room
	tables *fabric.Snapshot
	// senders has only those with an Active port, and down counts the others.
	senders     []sender
	downSenders int
	groups      []senderGroup
	// refused is the senders whose packets do not get across their own link.
	refused []int32
	// owners has the senders that take each LID for their own.
	owners    map[mad.LID][]int32
	receivers []receiver

	result Reachability
	// missed counts the senders with an Active port that miss the present receiver. They are put in breaks while listing is set.
	missed  int
	listing bool
	// arrivals spares the walks that would succeed. inArrivals says that it covers the present receiver.
	arrivals   fabric.Arrivals
	inArrivals bool
	breaks     breakList
}

type sender struct {
	dataEnd
	name string
	link fabric.Exit
	// group is an index of groups, or noGroup for a sender that is refused.
	group int32
}

const noGroup = -1

// senderGroup is the senders that have the same switch and P_Key. Their packets go the same way.
type senderGroup struct {
	link    fabric.Exit
	key     mad.PKey
	members []int32
	// apart has the members followed one by one, for the present receiver.
	apart bool
}

type receiver struct {
	dataEnd
	name string
	lid  mad.LID
	// sends says that the host is among the senders, and asSender where, if it has an Active port.
	sends    bool
	asSender int32
	missed   int
}

// Reach follows a data packet from each sender to each receiver, and changes
// nothing. No names means all hosts, and partition 0 the default one.
func (t *Traffic) Reach(from, to []string, partition mad.PKey) (Reachability, error) {
	check, err := t.PlanReach(from, to, partition)
	if err == nil {
		err = check.Run(context.Background())
	}
	if err != nil {
		return Reachability{}, err
	}
	for !check.NamePlaces() {
	}
	return check.Result(), nil
}

// Missed counts for each of the room's hosts, in order, the hosts with an Active port whose packets do not reach it
// in the default partition. It is 0 for a host that has no Active port itself.
func (t *Traffic) Missed() []int {
	check, _ := t.PlanReach(nil, nil, 0) // only a name can be refused
	check.breaks.room = 0
	_ = check.Run(context.Background()) // only the context can fail it
	missed := make([]int, len(check.receivers))
	for index, to := range check.receivers {
		missed[index] = to.missed
	}
	return missed
}

func (t *Traffic) distinctHosts(names []string) ([]*room.Host, error) {
	hosts, err := t.room.HostsNamed(names)
	if len(names) > 0 {
		hosts = room.Distinct(hosts)
	}
	return hosts, err
}

// PlanReach copies what Reach needs of the lab as it stands.
func (t *Traffic) PlanReach(from, to []string, partition mad.PKey) (*ReachCheck, error) {
	senders, err := t.distinctHosts(from)
	if err != nil {
		return nil, err
	}
	receivers, err := t.distinctHosts(to)
	if err != nil {
		return nil, err
	}
	c := &ReachCheck{
		room: t.room, tables: fabric.NewSnapshot(fullKey(partition)), owners: make(map[mad.LID][]int32, len(senders)),
		senders: make([]sender, 0, len(senders)), receivers: make([]receiver, len(receivers)),
		result: Reachability{Down: []DownHost{}, Path: []string{}},
		breaks: newBreakList(math.MaxInt),
	}
	if len(senders)*len(receivers) > maxFullyListedPairs {
		c.breaks.room = maxListedNames
	}
	asSender := c.addSenders(senders, partition)
	for index, host := range receivers {
		to := receiver{dataEnd: dataEndOf(host, partition), name: host.Name}
		to.asSender, to.sends = asSender[host]
		if to.port != nil {
			to.lid = to.port.LID()
		} else if !to.sends {
			c.result.Down = append(c.result.Down, DownHost{host.Name, whyDown(host)})
		}
		c.receivers[index] = to
	}
	if to := c.receivers; len(senders) == 1 && len(c.senders) == 1 && len(to) == 1 && to[0].port != nil && !to[0].sends {
		c.senders[0].send(to[0].dataEnd, to[0].lid, func(out *fabric.Port) { c.result.Path = append(c.result.Path, t.room.NameOfPort(out)) })
	}
	return c, nil
}

// addSenders sorts the senders into groups, and returns the index of each.
func (c *ReachCheck) addSenders(hosts []*room.Host, partition mad.PKey) map[*room.Host]int32 {
	type groupKey struct {
		firstSwitch int
		key         mad.PKey
	}
	groupOf, indexOf := map[groupKey]int32{}, make(map[*room.Host]int32, len(hosts))
	for _, host := range hosts {
		from, index := sender{dataEnd: dataEndOf(host, partition), name: host.Name, group: noGroup}, int32(len(c.senders))
		indexOf[host] = index
		if from.port == nil {
			c.downSenders++
			c.result.Down = append(c.result.Down, DownHost{host.Name, whyDown(host)})
			continue
		}
		from.link = c.tables.Add(from.port)
		for lid := range from.lids {
			c.owners[lid] = append(c.owners[lid], index)
		}
		if from.key == 0 || from.link.Refused() {
			c.refused = append(c.refused, index)
		} else {
			firstSwitch, onSwitch := from.link.Switch()
			group, known := groupOf[groupKey{firstSwitch, from.key}]
			if !known || !onSwitch {
				group = int32(len(c.groups))
				groupOf[groupKey{firstSwitch, from.key}] = group
				c.groups = append(c.groups, senderGroup{link: from.link, key: from.key})
			}
			from.group, c.groups[group].members = group, append(c.groups[group].members, index)
		}
		c.senders = append(c.senders, from)
	}
	return indexOf
}

// NamePlaces names some of the places at which packets stop, and reports whether all have their name.
func (c *ReachCheck) NamePlaces() bool { return c.breaks.nameSome(c.room) }

// Result is complete once the places are named.
func (c *ReachCheck) Result() Reachability {
	c.result.Breaks = c.breaks.found
	return c.result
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
