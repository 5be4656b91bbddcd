//go:build linux

package main

import (
	"bytes"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/isrsim/isrsim/internal/control/api"
	model "github.com/isrsim/isrsim/internal/lab"
)

func (l *lab) do(action model.Action) { must(l.client.Do(l.ctx, action)) }

func (l *lab) save() {
	saved := must(api.Save.Call(l.ctx, l.client, api.None{}))
	count := strings.Count(saved.Text, "adapter: ")
	require(count == l.status.Hosts, "the saved lab has %d of %d hosts", count, l.status.Hosts)
}

func (l *lab) reach() {
	found, hosts := must(api.Reach.Call(l.ctx, l.client, api.ReachRequest{})), l.status.Hosts
	require(found.Pairs == hosts*(hosts-1) && found.Unreachable == 0, "%d pairs were checked, and %d are unreachable", found.Pairs, found.Unreachable)
}

// scrape asks for gzip, as Prometheus does.
func (l *lab) scrape() {
	answer := must(l.client.Open(l.ctx, http.MethodGet, "/metrics", nil))
	defer answer.Close()
	ports := bytes.Count(must(io.ReadAll(answer)), []byte("\nisrsim_port_state{"))
	require(ports >= 2*l.status.Hosts, "the metrics have %d ports for %d hosts", ports, l.status.Hosts)
}

func (l *lab) advance(by time.Duration) {
	began := l.status.Time
	l.status = must(api.Advance.Call(l.ctx, l.client, api.AdvanceRequest{By: api.Duration(by)}))
	passed := l.status.Time.Sub(began)
	require(passed >= by, "the clock has moved by %v, not %v", passed, by)
}

func (l *lab) flapUnderTraffic() {
	must(api.StartFlow.Call(l.ctx, l.client, model.StartFlow{Pattern: "all-to-all"}))
	must(api.AddFault.Call(l.ctx, l.client, model.AddFault{Kind: "flapping-link", Target: l.flappingPort}))
}

func (l *lab) flap() {
	l.advance(5 * time.Minute)
	flows := must(api.Flows.Call(l.ctx, l.client, api.None{}))
	require(len(flows) == 1 && flows[0].DeliveredGbps > 0, "the traffic is %+v", flows)
}

// startFlows offers each host's link more than it can carry, so that all flows share with others.
func (l *lab) startFlows() {
	hosts := l.status.Hosts
	name := func(index int) string { return "h" + strconv.Itoa(index%hosts+1) }
	for flow := range l.flows {
		pair := []string{name(flow), name(flow + 1 + flow/hosts*19)}
		started := must(api.StartFlow.Call(l.ctx, l.client, model.StartFlow{Pattern: "pair", Hosts: pair}))
		require(started.DeliveredGbps > 0, "flow %d delivers nothing", started.ID)
	}
}

func (l *lab) passDay() {
	l.advance(l.day)
	fabric{hosts: l.status.Hosts}.requireActive(l.status.ActiveHosts)
}

func (l *lab) wearCables() {
	for host := 10; host <= l.status.Hosts; host += 10 {
		must(api.AddFault.Call(l.ctx, l.client, model.AddFault{Kind: "bad-cable", Target: "h" + strconv.Itoa(host)}))
	}
}

func (l *lab) endureCables() {
	l.advance(10 * time.Minute)
	noticed, _ := l.timed(l.isrsim("cli", "sw1", "pm errors show"))
	require(bytes.Contains(noticed, []byte("LinkDowned")), "the SM has seen no link drop:\n%s", tail(noticed))
}

// pull waits for the sweep that follows.
func (l *lab) pull(board string) {
	l.do(model.Pull{Target: board})
	l.settle(l.rerouted)
}

func (l *lab) pullSMBoard() {
	l.pull(l.smBoard)
	require(l.status.JoinedHosts == l.status.Hosts, "%d of %d hosts have joined their broadcast group", l.status.JoinedHosts, l.status.Hosts)
}
