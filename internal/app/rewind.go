package app

import (
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/isrsim/isrsim/internal/access/termserver"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/files/record"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

// keptEndpoints is what a run leaves to the next, so that the lab's addresses stay.
type keptEndpoints struct {
	sockets map[socketKey]*os.File
	// ptys is by chassis name.
	ptys map[string]*termserver.KeptPTY
}

func (r *run) keepEndpoints() (keptEndpoints, error) {
	left := keptEndpoints{map[socketKey]*os.File{}, map[string]*termserver.KeptPTY{}}
	for c, server := range r.server.Terminals {
		if kept := server.KeepPTY(); kept != nil {
			left.ptys[c.Name()] = kept
		}
	}
	for key, socket := range r.sockets {
		file, err := socket.File()
		if err != nil {
			left.close()
			return left, err
		}
		left.sockets[key] = file
	}
	return left, nil
}

func (k keptEndpoints) close() {
	for _, file := range k.sockets {
		file.Close()
	}
	for _, kept := range k.ptys {
		kept.Close()
	}
}

// rewind replaces the run by one that is replayed up to the point that choose finds, and which it describes.
func (a *App) rewind(choose func(past) (record.Point, string, error)) (api.Done, error) {
	a.rewinding.Lock()
	defer a.rewinding.Unlock()
	old := a.running()
	before, err := old.readPast()
	if err != nil {
		return api.Done{}, err
	}
	point, message, err := choose(before)
	if err != nil {
		return api.Done{}, err
	}
	next := a.newRun()
	next.until = &point
	next.inherited, err = old.keepEndpoints()
	if err != nil {
		return api.Done{}, fmt.Errorf("the lab cannot keep its addresses, and stays as it is: %w", err)
	}
	defer next.inherited.close()
	defer next.closeSource()

	a.changing.Lock()
	defer a.changing.Unlock()
	resume := a.hostTools.Pause()
	old.endForRewind()
	a.current, a.options.Stage = next, nil
	if err := inTurn(
		func() error { return next.openRecording(a.options.Dir.Path(recordingName)) },
		next.build,
		next.replay,
		next.serveTerminals,
		next.serveManagement,
		next.keepRecords,
		next.serveRig,
		next.handOver,
	); err != nil {
		resume(nil, nil)
		a.shutdown()
		return api.Done{}, fmt.Errorf("the rewind failed, and the lab has stopped; `isrsim up --resume` brings it back as it was: %w", err)
	}
	resume(next.lab, next.loop)
	message += "; it is " + before.Origin.Epoch.Add(point.Time).Format(time.DateTime)
	if next.played.Differs != "" {
		message += "\nthe lab differs from its recording " + next.played.Differs
	}
	return api.Done{Message: message}, nil
}

func (r *run) endForRewind() {
	_ = r.loop.Do(func() {
		r.options.Pace = r.loop.Pace()
		r.loop.SetPace(loop.Manual)
	})
	r.stopRecording()
	r.outbox.Muted.Store(true)
	var announcing sync.WaitGroup
	for _, server := range r.server.Terminals {
		announcing.Go(func() { server.Announce("Logged out: the lab is being rewound. Log in again.") })
	}
	announcing.Wait()
	r.close()
}
