package termserver

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/isrsim/isrsim/internal/base/wake"
)

// maxTypeAhead is how much input is held while a command runs. Beyond it the sender has to wait.
const maxTypeAhead = 64 << 10

const lingering = 2 * time.Second

var errIdle = errors.New("idle for too long")

// keyboard reads ahead of the editor, so that Ctrl-C is seen while a command runs.
type keyboard struct {
	arrived, taken chan struct{}
	// finished ends when no more input will come.
	finished context.Context

	mutex     sync.Mutex
	pending   []byte
	err       error
	interrupt func()
}

// newKeyboard reads until the source fails. The caller ends ctx, and closes the source, to be rid of it.
func newKeyboard(ctx context.Context, source io.Reader) *keyboard {
	k := &keyboard{arrived: make(chan struct{}, 1), taken: make(chan struct{}, 1)}
	var finish context.CancelFunc
	k.finished, finish = context.WithCancel(ctx)
	go func() {
		defer finish()
		defer recoverFrom("reading a terminal", func() { k.add(nil, io.ErrUnexpectedEOF) })
		buffer := make([]byte, 1024)
		for {
			n, err := source.Read(buffer)
			k.add(buffer[:n], err)
			if err != nil {
				return
			}
			for k.waiting() >= maxTypeAhead {
				select {
				case <-k.taken:
				case <-ctx.Done():
					return
				}
			}
		}
	}()
	return k
}

func (k *keyboard) add(keys []byte, err error) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	k.pending, k.err = append(k.pending, keys...), err
	k.checkInterrupt()
	wake.Notify(k.arrived)
}

func (k *keyboard) waiting() int {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	return len(k.pending)
}

// onInterrupt has Ctrl-C call f and discard what was typed before it, as a tty does. With nil, Ctrl-C is a key again.
func (k *keyboard) onInterrupt(f func()) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	k.interrupt = f
	k.checkInterrupt()
}

func (k *keyboard) checkInterrupt() {
	if k.interrupt == nil {
		return
	}
	if at := bytes.IndexByte(k.pending, ctrlC); at >= 0 {
		k.pending = k.pending[at+1:]
		k.interrupt()
		k.interrupt = nil
	}
}

// next returns one byte. It waits for at most patience, unless that is 0.
func (k *keyboard) next(ctx context.Context, patience time.Duration) (byte, error) {
	var expired <-chan time.Time
	for ctx.Err() == nil {
		k.mutex.Lock()
		pending, err := k.pending, k.err
		if len(pending) > 0 {
			k.pending = pending[1:]
		}
		k.mutex.Unlock()
		wake.Notify(k.taken)
		switch {
		case len(pending) > 0:
			return pending[0], nil
		case err != nil:
			return 0, errHungUp
		case expired == nil && patience > 0:
			expired = time.After(patience)
		}
		select {
		case <-k.arrived:
		case <-ctx.Done():
		case <-expired:
			return 0, errIdle
		}
	}
	return 0, ctx.Err()
}

// atHangUp calls f a moment after the input has ended, in which a client that
// closed only its sending side still gets the answers to what it sent.
func (k *keyboard) atHangUp(f func()) {
	context.AfterFunc(k.finished, func() { time.AfterFunc(lingering, f) })
}
