package traffic

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/lab/room"
)

// placesAtOnce is how many places are named in one visit to the model.
const placesAtOnce = 128

// stopPlace is a port that refuses packets, or the port 0 of a switch that has no route.
type stopPlace struct {
	port *fabric.Port
	why  fabric.Stop
}

// senderSet is the index of one sender, or what wholeGroup makes of the first in a group.
type senderSet int32

func wholeGroup(first int32) senderSet { return senderSet(^first) }

func (s senderSet) first() int32 { return int32(max(s, ^s)) }

// breakList gathers the pairs that fail. Receivers that the same senders miss at the same place share a Break.
type breakList struct {
	found []Break
	// ports has the place of each break, and named says how many of them have their name.
	ports   []*fabric.Port
	named   int
	names   map[*fabric.Port]string
	indexOf map[breakKey]int
	// room is how many more hosts may be listed. The receiver that uses it up is still listed in full.
	room int

	// misses is about the present receiver.
	misses []miss
	missAt map[stopPlace]int
}

type breakKey struct {
	stopPlace
	senders string
}

type miss struct {
	stopPlace
	senders []senderSet
}

func newBreakList(room int) breakList {
	return breakList{
		found: []Break{}, names: map[*fabric.Port]string{}, indexOf: map[breakKey]int{}, room: room, missAt: map[stopPlace]int{},
	}
}

func (l *breakList) full() bool { return l.room <= 0 }

func (l *breakList) add(place stopPlace, senders senderSet) {
	index, known := l.missAt[place]
	if !known {
		index = len(l.misses)
		l.missAt[place], l.misses = index, append(l.misses, miss{stopPlace: place})
	}
	l.misses[index].senders = append(l.misses[index].senders, senders)
}

// endReceiver lists what has been added since the last receiver, in the order of the senders.
func (l *breakList) endReceiver(c *ReachCheck, receiver string) {
	for index := range l.misses {
		l.misses[index].senders = c.inGroups(l.misses[index].senders)
	}
	slices.SortFunc(l.misses, func(a, b miss) int { return bySender(a.senders[0], b.senders[0]) })
	var encoded []byte
	for _, m := range l.misses {
		encoded = encoded[:0]
		for _, set := range m.senders {
			encoded = binary.BigEndian.AppendUint32(encoded, uint32(set))
		}
		index, known := l.indexOf[breakKey{m.stopPlace, string(encoded)}]
		if !known {
			index = len(l.found)
			l.indexOf[breakKey{m.stopPlace, string(encoded)}] = index
			l.found, l.ports = append(l.found, Break{From: c.namesOf(m.senders), Reason: string(m.why)}), append(l.ports, m.port)
			l.room -= len(l.found[index].From)
		}
		l.found[index].To = append(l.found[index].To, receiver)
		l.room--
		delete(l.missAt, m.stopPlace)
	}
	l.misses = l.misses[:0]
}

func bySender(a, b senderSet) int { return cmp.Compare(a.first(), b.first()) }

// inGroups gives equal sets of senders one form: sorted, and with a group in place of all its members.
func (c *ReachCheck) inGroups(sets []senderSet) []senderSet {
	kept := sets[:0]
	for len(sets) > 0 {
		set, taken := sets[0], 1
		if group := c.senders[set.first()].group; set >= 0 && group != noGroup {
			// The members of a group are added one after the other, in order.
			members := c.groups[group].members
			if count := len(members); count <= len(sets) && members[0] == int32(set) && members[count-1] == int32(sets[count-1]) {
				set, taken = wholeGroup(members[0]), count
			}
		}
		kept, sets = append(kept, set), sets[taken:]
	}
	slices.SortFunc(kept, bySender)
	return kept
}

func (c *ReachCheck) namesOf(sets []senderSet) []string {
	var senders []int32
	for _, set := range sets {
		if set >= 0 {
			senders = append(senders, int32(set))
		} else {
			senders = append(senders, c.groups[c.senders[set.first()].group].members...)
		}
	}
	slices.Sort(senders)
	names := make([]string, len(senders))
	for index, sender := range senders {
		names[index] = c.senders[sender].name
	}
	return names
}

func (l *breakList) nameSome(r *room.Room) (done bool) {
	for limit := len(l.names) + placesAtOnce; l.named < len(l.found) && len(l.names) < limit; l.named++ {
		port := l.ports[l.named]
		if l.names[port] == "" {
			l.names[port] = r.NameOfPort(port)
		}
		l.found[l.named].At = l.names[port]
	}
	return l.named == len(l.found)
}
