//go:build linux

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/control/api"
)

// lab is a running isrsim.
type lab struct {
	daemon
	bench   *bench
	program string
	dir     string
	client  api.Client
	status  api.LabStatus
}

// launch starts isrsim in a fresh folder, and times it until it has printed its status.
func (b *bench) launch(ctx context.Context, f fabric, flags ...string) (*lab, time.Duration, error) {
	return b.launchProgram(ctx, b.program, b.labFile(f), flags...)
}

func (b *bench) launchProgram(ctx context.Context, program, file string, flags ...string) (l *lab, took time.Duration, err error) {
	l = &lab{bench: b, program: program}
	l.dir, err = os.MkdirTemp(b.scratch, "lab")
	if err != nil {
		return nil, 0, err
	}
	l.client = api.NewClient(labdir.Dir(l.dir))
	took, err = l.up(ctx, append([]string{file}, flags...)...)
	return l, took, err
}

// up starts the program in the lab's folder.
func (l *lab) up(ctx context.Context, args ...string) (time.Duration, error) {
	ctx, end := context.WithCancel(ctx)
	command := l.command(ctx, append([]string{"up", "--json"}, args...)...)
	output, err := command.StdoutPipe()
	if err != nil {
		end()
		return 0, err
	}
	began := time.Now()
	if err := l.start(command, end); err != nil {
		return 0, err
	}
	if err := json.NewDecoder(output).Decode(&l.status); err != nil {
		return 0, l.failed(fmt.Errorf("isrsim printed no status: %w", err))
	}
	return time.Since(began), nil
}

// up is launch for a lab whose hosts must all be Active.
func (b *bench) up(ctx context.Context, f fabric) (*lab, time.Duration, error) {
	l, took, err := b.launch(ctx, f)
	if err != nil {
		return nil, 0, err
	}
	if err := allActive(f, l.status.ActiveHosts); err != nil {
		return nil, 0, l.failed(err)
	}
	return l, took, nil
}

func (l *lab) command(ctx context.Context, args ...string) *exec.Cmd {
	return l.bench.command(ctx, nil, l.program, append([]string{"--dir", l.dir}, args...)...)
}

func (l *lab) tool(ctx context.Context, name string, args ...string) ([]byte, time.Duration, error) {
	return l.bench.timed(l.command(ctx, append([]string{"exec", "--", name}, args...)...))
}

// settle waits on the lab's real clock, and requires all hosts to be Active then.
func (l *lab) settle(ctx context.Context, f fabric) (err error) {
	l.status, err = api.Wait.Call(ctx, l.client, api.WaitRequest{})
	if err != nil {
		return err
	}
	return allActive(f, l.status.ActiveHosts)
}

// checkpoint takes the one that is due after a start, which would otherwise fall into whatever is measured next.
func (l *lab) checkpoint(ctx context.Context) error {
	_, _, err := l.bench.timed(l.command(ctx, "snapshot", "started"))
	return err
}
