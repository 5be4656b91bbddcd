//go:build linux

package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"time"

	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/control/api"
)

// lab is an isrsim with a folder of its own.
type lab struct {
	daemon
	*bench
	program, dir string
	client       api.Client
	status       api.LabStatus
}

func (b *bench) newLab(program string) *lab {
	dir := must(os.MkdirTemp(b.scratch, "lab"))
	return &lab{bench: b, program: program, dir: dir, client: api.NewClient(labdir.Dir(dir))}
}

// launch starts a program in a fresh folder.
func (b *bench) launch(program string, args ...string) *lab {
	l := b.newLab(program)
	l.boot(args...)
	return l
}

// up starts a lab whose hosts must all be Active.
func (b *bench) up(f fabric) *lab {
	l := b.launch(b.program, b.labFile(f))
	l.orStop(func() { f.requireActive(l.status.ActiveHosts) })
	return l
}

// boot starts the lab's program, and times it until it has printed its status.
func (l *lab) boot(args ...string) {
	command := l.isrsim(append([]string{"up", "--json"}, args...)...)
	output := must(command.StdoutPipe())
	l.status = api.LabStatus{}
	began := time.Now()
	l.start(command)
	l.orStop(func() {
		err := json.NewDecoder(output).Decode(&l.status)
		require(err == nil, "isrsim printed no status: %w", err)
	})
	l.startSeconds = time.Since(began).Seconds()
}

func (l *lab) isrsim(args ...string) *exec.Cmd {
	return l.command(l.ctx, nil, l.program, append([]string{"--dir", l.dir}, args...)...)
}

func (l *lab) tool(name string, args ...string) (output []byte, seconds float64) {
	return l.timed(l.isrsim(append([]string{"exec", "--", name}, args...)...))
}

// settle waits on the lab's real clock, and requires all hosts to be Active then.
func (l *lab) settle(f fabric) {
	l.status = must(api.Wait.Call(l.ctx, l.client, api.WaitRequest{}))
	f.requireActive(l.status.ActiveHosts)
}

// checkpoint takes the one that is due after a start, which would otherwise fall into whatever is measured next.
func (l *lab) checkpoint() { l.timed(l.isrsim("snapshot", "started")) }
