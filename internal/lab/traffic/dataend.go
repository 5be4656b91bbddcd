package traffic

import (
	"cmp"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab/room"
)

// noCounter is the Counter of a refusal that nothing counts.
const noCounter = mad.CounterCount

// The ways to stop that only the two hosts know of.
const (
	sameLID     fabric.Stop = "another port has the same LID"
	bothLimited fabric.Stop = "both ports are limited members of the partition"
)

// dataEnd is the port by which a host sends and receives data: its first Active one, or nil.
type dataEnd struct {
	port *fabric.Port
	// key is the port's own P_Key for the partition, or 0 if it is no member.
	key mad.PKey
}

func fullKey(partition mad.PKey) mad.PKey { return cmp.Or(partition, mad.DefaultPKey) | mad.FullMember }

func dataEndOf(host *room.Host, partition mad.PKey) dataEnd {
	for port := range host.Chip().Node().Ports {
		if port.State() != mad.PortActive {
			continue
		}
		if index := port.MatchPKey(fullKey(partition)); index >= 0 {
			return dataEnd{port, port.PKey(index)}
		}
		return dataEnd{port: port}
	}
	return dataEnd{}
}

// lids yields the addresses that the port takes for its own.
func (e dataEnd) lids(yield func(mad.LID) bool) {
	if e.port == nil || e.port.LID() == 0 {
		return
	}
	count := mad.LID(1) << e.port.LMC()
	for offset := range count {
		if !yield(e.port.LID()&^(count-1) + offset) {
			return
		}
	}
}

// accepts judges a packet with a key that has come to a port with its DLID.
func (e dataEnd) accepts(at *fabric.Port, key mad.PKey) fabric.Stop {
	switch {
	case at != e.port:
		return sameLID
	case e.key.Admits(key):
		return fabric.Arrived
	case e.key != 0:
		return bothLimited
	default:
		return fabric.WrongPartition
	}
}

// send follows a data packet to the LID at which a receiver is thought to be.
func (e dataEnd) send(to dataEnd, lid mad.LID, crossed func(*fabric.Port)) fabric.Outcome {
	if e.key == 0 {
		return fabric.Outcome{Stop: fabric.WrongPartition, Port: e.port, Counter: noCounter}
	}
	outcome := e.port.Walk(fabric.Header{DLID: lid, PKey: e.key}, crossed)
	if outcome.Stop != fabric.Arrived {
		return outcome
	}
	outcome.Stop, outcome.Counter = to.accepts(outcome.Port, e.key), noCounter
	if outcome.Stop != fabric.Arrived && outcome.Port.EndPort().MatchPKey(e.key) < 0 {
		outcome.Port, outcome.Counter = outcome.Port.EndPort(), fabric.BadPKey
	}
	return outcome
}
