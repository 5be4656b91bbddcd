package capture

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
)

// drain returns the records that are waiting.
func drain(t *testing.T, q *queue) (records [][]byte, lost uint64) {
	t.Helper()
	ended, end := context.WithCancel(t.Context())
	end()
	var stream bytes.Buffer
	lost, err := q.Stream(ended, &stream)
	if err != nil || (stream.Len()-HeaderSize)%RecordSize != 0 {
		t.Fatalf("%d bytes, %v", stream.Len(), err)
	}
	return slices.Collect(slices.Chunk(stream.Bytes()[HeaderSize:], RecordSize)), lost
}

func TestASlowReaderLosesWholeMessagesAndIsToldHowManyPackets(t *testing.T) {
	single, table := Message{Packet: mad.Packet{MAD: make(mad.MAD, mad.Size)}}, make(mad.SA, mad.SAHeaderSize+5*200)
	table.Init(mad.MethodGetTable, mad.AttrNodeRecord, 0)
	table.MarkTable()
	q, long := newQueue(3), Message{Packet: mad.Packet{MAD: mad.MAD(table)}}
	for _, message := range []Message{single, long, single, long} {
		q.add(message, 0)
	}
	if records, lost := drain(t, q); len(records) != 6 || lost != 6 {
		t.Errorf("%d kept and %d lost", len(records), lost)
	}
	q.add(long, 0)
	if records, lost := drain(t, q); lost != 6 || LostBefore(records[0]) != 6 || LostBefore(records[1]) != 0 {
		t.Errorf("%d lost, and the records say %d and %d", lost, LostBefore(records[0]), LostBefore(records[1]))
	}
}

// troubled runs a lab with a cable that loses packets by chance, and returns its events and counters.
func troubled(t *testing.T, scopes ...Scope) (outcome string, taps []*Capture) {
	room := labtest.Preset(t, "isr9024-m", lab.Options{})
	for _, scope := range scopes {
		tap, err := Start(room.Lab, scope)
		if err != nil {
			t.Fatal(err)
		}
		taps = append(taps, tap)
	}
	room.Target("h2/1").Port.Afflict(fabric.Defect{ErrorsPerSecond: 1000})
	room.Clock.RunFor(3 * time.Minute)
	for _, host := range room.Hosts() {
		for counter := range mad.CounterCount {
			outcome += fmt.Sprintln(host.Chip().Node().Port(1).Total(counter))
		}
	}
	return outcome + fmt.Sprint(room.Journal.After(0)), taps
}

func TestCapturingChangesNothingAndAgreesWithTheCounters(t *testing.T) {
	plain, _ := troubled(t)
	tapped, taps := troubled(t, Scope{}, Scope{Host: "h[1-4]"}, Scope{Port: "h2/1"})
	if plain != tapped {
		t.Error("the lab has run otherwise under a capture")
	}
	records, _ := drain(t, taps[2].queue)
	if !slices.ContainsFunc(records, func(record []byte) bool { return record[pcapRecordHeaderSize+9]&erfReceiveError != 0 }) {
		t.Errorf("none of %d packets on a bad cable is marked as damaged", len(records))
	}

	room := labtest.Preset(t, "isr9024-m", lab.Options{})
	port := room.Target("h2/1").Port
	counted := func() uint64 { return port.Total(mad.XmitPackets) + port.Total(mad.RcvPackets) }
	before := counted()
	tap, _ := Start(room.Lab, Scope{Port: "h2/1"})
	room.Must(room.Unplug("h2/1"))
	room.Must(room.Plug("h2/1", ""))
	room.Settle()
	tap.Stop()
	during := counted() - before
	room.Must(room.Unplug("h3/1"))
	room.Settle()
	if records, _ := drain(t, tap.queue); during == 0 || uint64(len(records)) != during || counted()-before == during {
		t.Errorf("%d records of %d packets, and %d packets after the end", len(records), during, counted()-before-during)
	}
}
