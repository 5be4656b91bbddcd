//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/isrsim/isrsim/internal/control/api"
	model "github.com/isrsim/isrsim/internal/lab"
)

const (
	rerouteTarget = 0.5 // seconds of CPU time
	// boardStart is enough virtual time for an inserted board to power up and be routed.
	boardStart = api.Duration(20 * time.Second)
)

// measureReroute counts all the CPU time of the lab from the pull until it has settled on the real clock.
func (b *bench) measureReroute(ctx context.Context) error {
	l, _, err := b.up(ctx, b.rerouted)
	if err != nil {
		return err
	}
	defer l.stop()
	if err := l.checkpoint(ctx); err != nil {
		return err
	}
	var used samples
	for range b.runs {
		err := l.withBoardPulled(ctx, func(pull func() error) error {
			before, early := l.cpuTime()
			err := pull()
			after, late := l.cpuTime()
			used = append(used, (after - before).Seconds())
			return errors.Join(early, err, late)
		})
		if err != nil {
			return err
		}
	}
	b.add(result{work: "CPU time to reroute", fabric: b.rerouted, unit: seconds, ours: used, under: rerouteTarget})
	return nil
}

// withBoardPulled gives measure a function that pulls the plan's board and waits for
// the sweep. Then it checks that a chip behind the board was rerouted, and puts the board back.
func (l *lab) withBoardPulled(ctx context.Context, measure func(pull func() error) error) error {
	f := l.bench.rerouted
	port, err := api.Port.Call(ctx, l.client, api.PortRequest{Target: l.bench.port})
	if err != nil {
		return err
	}
	lid := strconv.Itoa(int(port.LID))
	before, err := l.routes(ctx, lid)
	if err != nil {
		return err
	}
	if err := measure(func() error {
		if _, err := l.client.Do(ctx, model.Pull{Target: l.bench.board}); err != nil {
			return err
		}
		return l.settle(ctx, f)
	}); err != nil {
		return err
	}
	if err := l.checkRerouted(ctx, lid, before); err != nil {
		return fmt.Errorf("%s: %w", port.Chip, err)
	}
	if _, err := l.client.Do(ctx, model.Insert{Target: l.bench.board}); err != nil {
		return err
	}
	if _, err := api.Advance.Call(ctx, l.client, api.AdvanceRequest{By: boardStart}); err != nil {
		return err
	}
	return l.settle(ctx, f)
}

var (
	routeLine  = regexp.MustCompile(`(?m)^0x[0-9a-f]{4} (\d{3})`)
	activePort = regexp.MustCompile(`(?m)^LinkState:\.+Active`)
)

// routes reads a chip's forwarding table with ibroute, and counts the LIDs that leave by each port.
func (l *lab) routes(ctx context.Context, lid string) (map[int]int, error) {
	table, _, err := l.tool(ctx, "ibroute", "--no_dests", lid)
	counts := map[int]int{}
	for _, route := range routeLine.FindAllSubmatch(table, -1) {
		port, _ := strconv.Atoi(string(route[1]))
		counts[port]++
	}
	return counts, err
}

// checkRerouted requires that the chip has given up some ports, uses only Active ones, and still has a route for every host.
func (l *lab) checkRerouted(ctx context.Context, lid string, before map[int]int) error {
	after, err := l.routes(ctx, lid)
	if err != nil {
		return err
	}
	if len(after) >= len(before) {
		return fmt.Errorf("its routes left by %d ports before the pull, and by %d after it", len(before), len(after))
	}
	routed := 0
	for _, port := range slices.Sorted(maps.Keys(after)) {
		routed += after[port]
		info, _, err := l.tool(ctx, "smpquery", "portinfo", lid, strconv.Itoa(port))
		if err != nil {
			return err
		}
		if port != 0 && !activePort.Match(info) {
			return fmt.Errorf("%d routes leave by port %d, which is not Active", after[port], port)
		}
	}
	const chipsOnBoard = 3
	if f := l.bench.rerouted; routed != f.hosts+f.chips-chipsOnBoard {
		return fmt.Errorf("it has %d routes for %d LIDs", routed, f.hosts+f.chips-chipsOnBoard)
	}
	return nil
}
