package record

import (
	"bytes"
	"cmp"
	"compress/flate"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"sync"
	"time"
)

const (
	// gatherTime is how long packets that change only counters wait for others before they are written.
	gatherTime = 20 * time.Millisecond
	// gatherBytes is how many may wait.
	gatherBytes = 1 << 20
	// A block below packFromBytes is not worth packing. One of a single entry is packed only from packEntryFromBytes.
	packFromBytes      = 512
	packEntryFromBytes = 16 << 10
)

// Writer appends to a recording. It is safe for concurrent use.
type Writer struct {
	// onStop is told once why nothing more is recorded.
	onStop func(error)
	limit  int64

	// gathering guards what has not been written yet.
	gathering sync.Mutex
	waiting   payload
	packets   bool
	time      time.Duration
	timer     *time.Timer

	// writing guards the rest, and is taken first.
	writing sync.Mutex
	file    io.WriterAt
	// end is where the closing time block stands, which the next block overwrites.
	end         int64
	writtenTime time.Duration
	stopped     error
	spare, out  []byte
	packer      *flate.Writer
}

// NewWriter starts a recording in an empty file. It stops at limit bytes, or when the file takes no more.
func NewWriter(file io.WriterAt, limit int64, onStop func(error)) *Writer {
	w := &Writer{file: file, limit: limit, onStop: onStop}
	first := magic + strconv.Itoa(Version) + "\n"
	if _, err := file.WriteAt([]byte(first), 0); err != nil {
		w.stop(err)
	}
	w.end = int64(len(first))
	return w
}

// addFirst encodes the origin on another goroutine, since that may hold megabytes of files and the lab can boot meanwhile.
// Whatever is added or flushed next waits for it.
func (w *Writer) addFirst(origin func() *Entry) {
	w.gathering.Lock()
	go func() {
		w.waiting.addEntry(origin())
		w.gathering.Unlock()
		w.Flush()
	}()
}

// Add takes an item, and writes it within moments. Flush does so at once.
func (w *Writer) Add(item Item) {
	w.gathering.Lock()
	idle := len(w.waiting.data) == 0
	w.time = item.Time
	switch {
	case item.Entry != nil:
		w.waiting.addEntry(item.Entry)
	case item.Packet != nil:
		w.waiting.addPacket(item.Time, item.Packet)
		w.packets = true
	}
	size := len(w.waiting.data)
	if idle && size > 0 {
		if w.timer == nil {
			w.timer = time.AfterFunc(gatherTime, w.Flush)
		} else {
			w.timer.Reset(gatherTime)
		}
	}
	w.gathering.Unlock()
	if size > gatherBytes {
		w.Flush()
	}
}

// Flush returns when all that has been added would outlast the process.
func (w *Writer) Flush() {
	w.writing.Lock()
	defer w.writing.Unlock()
	w.gathering.Lock()
	content, at, packets := w.waiting.data, w.time, w.packets
	w.waiting, w.packets = payload{data: w.spare[:0]}, false
	if w.timer != nil {
		w.timer.Stop()
	}
	w.gathering.Unlock()
	w.spare = content
	if cap(content) > 2*gatherBytes {
		defer func() { w.spare, w.out = nil, nil }()
	}
	if w.stopped != nil || len(content) == 0 && at == w.writtenTime {
		return
	}
	w.out = w.out[:0]
	switch {
	case len(content) >= packEntryFromBytes, len(content) >= packFromBytes && packets:
		w.out = appendBlock(w.out, packedFlag, w.pack(content))
	case len(content) > 0:
		w.out = appendBlock(w.out, 0, content)
	}
	size := int64(len(w.out))
	w.out = appendTimeBlock(w.out, 0, at)
	if len(content) > maxBlockBytes || w.end+int64(len(w.out)) > w.limit {
		w.stop(fmt.Errorf("it has reached its limit of %d MiB", w.limit>>20))
	} else if _, err := w.file.WriteAt(w.out, w.end); err != nil {
		w.stop(err)
	} else {
		w.end, w.writtenTime = w.end+size, at
	}
}

func (w *Writer) pack(content []byte) []byte {
	var packed bytes.Buffer
	if w.packer == nil {
		w.packer, _ = flate.NewWriter(&packed, flate.BestSpeed) // the level is valid
	}
	w.packer.Reset(&packed)
	_, _ = w.packer.Write(content) // a buffer takes everything
	_ = w.packer.Close()
	return packed.Bytes()
}

// stop leaves a sound file. Even a full disk has room for that, since it overwrites the last time block.
func (w *Writer) stop(cause error) {
	if pathError, is := errors.AsType[*fs.PathError](cause); is {
		cause = pathError.Err
	}
	w.stopped = cause
	closing := appendTimeBlock(nil, stoppedFlag, w.writtenTime)
	if _, err := w.file.WriteAt(closing, w.end); err == nil {
		if file, is := w.file.(*os.File); is {
			_ = file.Truncate(w.end + int64(len(closing))) // or else the reader finds damage there
		}
	}
	w.onStop(cause)
}

// Written flushes, and returns how many bytes will not change any more, the time at which they end, and why the recording has stopped, if it has.
func (w *Writer) Written() (size int64, end time.Duration, stopped error) {
	w.Flush()
	w.writing.Lock()
	defer w.writing.Unlock()
	return w.end, w.writtenTime, w.stopped
}

// Close flushes, and takes nothing more. The caller closes the file.
func (w *Writer) Close() {
	w.Flush()
	w.writing.Lock()
	defer w.writing.Unlock()
	w.stopped = cmp.Or(w.stopped, os.ErrClosed)
}

// Buffer is a file in memory for a Writer.
type Buffer []byte

// WriteAt drops what was beyond the offset, which is only ever the closing time block.
func (b *Buffer) WriteAt(data []byte, offset int64) (int, error) {
	*b = append((*b)[:offset], data...)
	return len(data), nil
}
