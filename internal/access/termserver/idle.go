package termserver

import (
	"cmp"
	"io"
	"math"
	"slices"
	"time"
)

// idleWatch is a stream on which nothing may stand still for longer than a limit.
type idleWatch struct {
	stream io.ReadWriter
	limit  time.Duration
	timer  *time.Timer
}

// watchIdle calls expire once nothing has passed for the limit, unless that is 0. The caller stops the timer.
func watchIdle(stream io.ReadWriter, limit time.Duration, expire func()) idleWatch {
	limit = cmp.Or(limit, math.MaxInt64)
	return idleWatch{stream, limit, time.AfterFunc(limit, expire)}
}

func (w idleWatch) Read(p []byte) (int, error) {
	n, err := w.stream.Read(p)
	w.note(err)
	return n, err
}

// Write goes in pieces, so that a large file on a slow link is seen to move.
func (w idleWatch) Write(p []byte) (written int, _ error) {
	for piece := range slices.Chunk(p, networkPiece) {
		n, err := w.stream.Write(piece)
		w.note(err)
		written += n
		if err != nil {
			return written, err
		}
	}
	return written, nil
}

func (w idleWatch) note(err error) {
	if err == nil && w.timer.Stop() {
		w.timer.Reset(w.limit)
	}
}
