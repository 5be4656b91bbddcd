package record

import (
	"bytes"
	"encoding/json"
	"sync"
	"time"

	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/lab/hostport"
)

const (
	// gatherTime is how long packets that change only counters wait for others before they are written.
	gatherTime = 20 * time.Millisecond
	// gatherBytes is how many may wait, and gatherSpan how much virtual time they may cover.
	gatherBytes = 1 << 20
	gatherSpan  = time.Second
)

// Recording is a lab's past. Whatever its file cannot take stays in memory, so it is always whole.
// It is safe for concurrent use.
type Recording struct {
	Origin Origin
	// HasStandIns says that some passwords could not be restored. It is complete after a replay.
	HasStandIns bool
	// Problem is what was wrong with the file when it was opened, or nil.
	Problem error
	// Changed is told when there is something new.
	Changed chan struct{}

	key Key
	// unpackLimit is maxUnpackedBytes, but in tests.
	unpackLimit int
	// maintaining is held by whoever reads bodies or does more than add steps. It is taken first, and guards lastFlash.
	maintaining sync.Mutex
	// lastFlash is that of the checkpoint which was last stored or read.
	lastFlash storedFiles

	// gathering guards the batch that is not a step yet. It is taken last, and only for moments.
	gathering sync.Mutex
	gathered  gathered
	// hosts has the host of each open channel.
	hosts map[uint32]string
	timer *time.Timer

	// mutex guards the rest.
	mutex sync.Mutex
	index index
	spare []byte
	disk
}

type gathered struct {
	batch batch
	tally tally
	// began is the time of the batch's first item, and time how far the clock has come.
	began, time time.Duration
}

func newRecording(key Key) *Recording {
	return &Recording{key: key, unpackLimit: maxUnpackedBytes, Changed: make(chan struct{}, 1), hosts: map[uint32]string{}, disk: disk{limit: maxBytes}}
}

// New starts the recording of a lab that has some flash. It is only in memory until Publish.
func New(origin Origin, stored flash.Files, key Key) *Recording {
	r := newRecording(key)
	// The origin may hold megabytes of files, and the lab can boot while they are packed.
	go r.begin(origin, stored)()
	return r
}

// begin holds up all other use of the recording until the function that it returns has added the origin.
func (r *Recording) begin(origin Origin, stored flash.Files) (finish func()) {
	origin.HadFlash = len(stored) > 0
	r.Origin = origin
	r.maintaining.Lock()
	r.mutex.Lock()
	return func() {
		defer r.maintaining.Unlock()
		defer r.mutex.Unlock()
		r.storeOrigin()
		files, note := r.packFlash(&Checkpoint{Flash: stored, standing: standing{Release: origin.Release}})
		r.push(files...)
		r.push(newBlock(checkpointBlock, 0, Point{}, note, nil))
	}
}

// push adds blocks, which the next write takes to the file. The caller holds mutex.
func (r *Recording) push(blocks ...*block) {
	for _, b := range blocks {
		r.index.add(b)
		r.unwritten = append(r.unwritten, b)
		r.unwrittenBytes += b.size()
	}
}

// gather takes an item for the batch, which is written within moments. Flush does so at once.
func (r *Recording) gather(item Item) {
	r.gathering.Lock()
	g := &r.gathered
	if len(g.batch.data) > gatherBytes || len(g.batch.data) > 0 && item.Time-g.began > gatherSpan {
		r.gathering.Unlock()
		r.Flush()
		r.gathering.Lock()
	}
	defer r.gathering.Unlock()
	idle := len(g.batch.data) == 0
	g.time = item.Time
	switch {
	case item.Entry != nil:
		g.batch.addEntry(item.Entry)
		r.followChannel(item.Entry)
	case item.Packet != nil:
		g.batch.addPacket(item.Time, item.Packet)
		packet := hostport.Summarize(item.Packet)
		sent := hostTally{host: r.hosts[packet.Channel], mads: 1}
		if packet.IsSet {
			sent.sets = 1
		}
		g.tally.add(sent)
	default:
		return
	}
	if !idle {
		return
	}
	g.began = item.Time
	if r.timer == nil {
		r.timer = time.AfterFunc(gatherTime, r.Flush)
	} else {
		r.timer.Reset(gatherTime)
	}
}

func (r *Recording) followChannel(e *Entry) {
	var change hostport.Change
	switch {
	case e.Kind != hostport.Kind || json.Unmarshal(e.Value, &change) != nil:
	case change.Close:
		delete(r.hosts, change.Channel)
	case change.Host != "":
		r.hosts[change.Channel] = change.Host
	}
}

// endBatch makes a step of what has been gathered. The caller holds mutex.
func (r *Recording) endBatch() {
	r.gathering.Lock()
	g := r.gathered
	r.gathered = gathered{batch: batch{data: r.spare[:0]}, time: g.time}
	if r.timer != nil {
		r.timer.Stop()
	}
	r.gathering.Unlock()
	r.spare = g.batch.data
	if len(g.batch.data) > 0 {
		r.push(newBlock(batchBlock, 0, r.nextStep(g.batch.time), g.tally.encode(), g.batch.data))
	}
	r.index.end.Time = max(r.index.end.Time, g.time)
}

func (r *Recording) nextStep(at time.Duration) Point {
	return Point{r.index.end.Steps + 1, max(at, r.index.end.Time)}
}

// addEntry makes an input a step of its own, and returns when that would outlast the process.
func (r *Recording) addEntry(e *Entry) {
	b := stepOf(e)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.endBatch()
	b.at = r.nextStep(e.Time)
	r.push(b)
	if b.flags&^packedFlag != 0 {
		r.acknowledged++
	}
	r.write()
}

func stepOf(e *Entry) *block {
	return newBlock(entryBlock, flagsOf(e), Point{}, noteOf(e), e.encode())
}

// Flush returns when all that has been added would outlast the process.
func (r *Recording) Flush() { r.End() }

// End flushes, and returns the point up to which the lab has been recorded.
func (r *Recording) End() Point {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.endBatch()
	r.write()
	return r.index.end
}

func (r *Recording) snapshot() index {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.endBatch()
	r.write()
	return r.index.snapshot()
}

// Cut takes back all that came after a point, but for the inputs that last. The file stays as it is until Publish.
func (r *Recording) Cut(at Point) error {
	r.maintaining.Lock()
	defer r.maintaining.Unlock()
	x := r.snapshot()
	var lasting []*block
	for _, step := range x.between(at, x.end) {
		if !step.has(lastingFlag) {
			continue
		}
		e, err := r.entryOf(step)
		if err != nil {
			return err
		}
		e.State, e.Settled = nil, false // those were of another moment
		lasting = append(lasting, stepOf(e))
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.path = ""
	if !r.inFile {
		r.unwritten, r.unwrittenBytes = nil, 0 // a new file is written from the index, and what is taken back may leave the memory
	}
	r.push(newBlock(cutBlock, 0, at, nil, nil))
	for _, b := range lasting {
		b.at = r.nextStep(at.Time)
		r.push(b)
	}
	r.acknowledged++
	r.gathering.Lock()
	defer r.gathering.Unlock()
	r.gathered.time = at.Time
	return nil
}

// Close flushes, tries once more to save what the disk has refused, and returns why it has not all, if it has not.
func (r *Recording) Close() error {
	r.Flush()
	r.catchUp()
	err := r.Sync()
	r.maintaining.Lock()
	defer r.maintaining.Unlock()
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.path, r.source = "", bytes.NewReader(nil)
	r.file.Close()
	return err
}
