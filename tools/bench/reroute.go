//go:build linux

package main

import (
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
	boardStart = 20 * time.Second
)

// measureReroute counts all the CPU time of the lab from the pull until it has settled on the real clock.
func (b *bench) measureReroute() {
	l := b.up(b.rerouted)
	defer l.stop()
	l.checkpoint()
	var used samples
	for range b.runs {
		l.withBoardPulled(func(pull func()) { used.add(l.cpuDuring(pull)) })
	}
	b.add(result{work: "CPU time to reroute", fabric: b.rerouted, unit: seconds, ours: used, under: rerouteTarget})
}

// withBoardPulled gives measure a function that pulls the plan's board and waits for
// the sweep. Then it checks that a chip behind the board was rerouted, and puts the board back.
func (l *lab) withBoardPulled(measure func(pull func())) {
	port := must(api.Port.Call(l.ctx, l.client, api.PortRequest{Target: l.port}))
	lid := strconv.Itoa(int(port.LID))
	before := l.routes(lid)
	measure(func() { l.pull(l.board) })
	within(port.Chip, func() { l.requireRerouted(lid, before) })
	l.do(model.Insert{Target: l.board})
	l.advance(boardStart)
	l.settle(l.rerouted)
}

var (
	routeLine  = regexp.MustCompile(`(?m)^0x[0-9a-f]{4} (\d{3})`)
	activePort = regexp.MustCompile(`(?m)^LinkState:\.+Active`)
)

// routes reads a chip's forwarding table with ibroute, and counts the LIDs that leave by each port.
func (l *lab) routes(lid string) map[int]int {
	table, _ := l.tool("ibroute", "--no_dests", lid)
	counts := map[int]int{}
	for _, route := range routeLine.FindAllSubmatch(table, -1) {
		counts[must(strconv.Atoi(string(route[1])))]++
	}
	return counts
}

// requireRerouted requires that the chip has given up some ports, uses only Active ones, and still has a route for every host.
func (l *lab) requireRerouted(lid string, before map[int]int) {
	after := l.routes(lid)
	require(len(after) < len(before), "its routes left by %d ports before the pull, and by %d after it", len(before), len(after))
	routed := 0
	for _, port := range slices.Sorted(maps.Keys(after)) {
		routed += after[port]
		info, _ := l.tool("smpquery", "portinfo", lid, strconv.Itoa(port))
		require(port == 0 || activePort.Match(info), "%d routes leave by port %d, which is not Active", after[port], port)
	}
	const chipsOnBoard = 3
	lids := l.rerouted.hosts + l.rerouted.chips - chipsOnBoard
	require(routed == lids, "it has %d routes for %d LIDs", routed, lids)
}
