package capture

import (
	"context"
	"io"
	"slices"
	"sync"

	"github.com/isrsim/isrsim/internal/base/wake"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// maxQueuedPackets is how far a reader may fall behind before it loses packets.
const maxQueuedPackets = 100_000

// writeSize is how many bytes are gathered for one write.
const writeSize = 64 << 10

// queue stands between the model, which never waits, and one reader.
type queue struct {
	limit int
	news  chan struct{}

	mutex    sync.Mutex
	messages []Message
	// packets counts those of messages, lost all that were dropped, and gap those dropped since the last that was kept.
	packets   int
	lost, gap uint64
}

func newQueue(limit int) *queue { return &queue{limit: limit, news: make(chan struct{}, 1)} }

// add keeps a copy of the message, with the hop pointer unless that is 0. A message is kept or lost whole.
func (q *queue) add(message Message, hop uint8) {
	packets := message.Packet.MAD.SegmentCount()
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if q.packets >= q.limit {
		q.lost += uint64(packets)
		q.gap += uint64(packets)
		return
	}
	message.Packet.MAD = slices.Clone(message.Packet.MAD)
	if grh := message.Packet.GRH; grh != nil {
		message.Packet.GRH = new(*grh)
	}
	if hop != 0 {
		mad.SMP(message.Packet.MAD).SetHopPointer(hop)
	}
	message.LostBefore, q.gap = q.gap, 0
	q.messages = append(q.messages, message)
	q.packets += packets
	wake.Notify(q.news)
}

func (q *queue) take() (messages []Message, lost uint64) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	messages, q.messages, q.packets = q.messages, nil, 0
	return messages, q.lost
}

// Stream writes the packets as they come until ctx ends, and then those that were waiting.
// It runs outside the model's goroutine, and returns how many packets were lost because w was too slow.
func (q *queue) Stream(ctx context.Context, w io.Writer) (lost uint64, err error) {
	pending := AppendHeader(nil)
	flush := func() {
		if err == nil && len(pending) > 0 {
			_, err = w.Write(pending)
		}
		pending = pending[:0]
	}
	for {
		ended := ctx.Err() != nil
		var messages []Message
		messages, lost = q.take()
		for _, message := range messages {
			pending = message.appendTo(pending)
			if len(pending) >= writeSize {
				flush()
			}
		}
		flush()
		if ended || err != nil {
			return lost, err
		}
		select {
		case <-q.news:
		case <-ctx.Done():
		}
	}
}
