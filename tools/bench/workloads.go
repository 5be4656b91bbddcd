//go:build linux

package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/isrsim/isrsim/internal/control/api"
	model "github.com/isrsim/isrsim/internal/lab"
)

func (l *lab) save(ctx context.Context) error {
	saved, err := api.Save.Call(ctx, l.client, api.None{})
	if count := strings.Count(saved.Text, "adapter: "); err == nil && count != l.status.Hosts {
		err = fmt.Errorf("the saved lab has %d of %d hosts", count, l.status.Hosts)
	}
	return err
}

func (l *lab) reach(ctx context.Context) error {
	found, err := api.Reach.Call(ctx, l.client, api.ReachRequest{})
	if hosts := l.status.Hosts; err == nil && (found.Pairs != hosts*(hosts-1) || found.Unreachable > 0) {
		err = fmt.Errorf("%d pairs were checked, and %d are unreachable", found.Pairs, found.Unreachable)
	}
	return err
}

// scrape asks for gzip, as Prometheus does.
func (l *lab) scrape(ctx context.Context) error {
	answer, err := l.client.Open(ctx, http.MethodGet, "/metrics", nil)
	if err != nil {
		return err
	}
	defer answer.Close()
	text, err := io.ReadAll(answer)
	if ports := bytes.Count(text, []byte("\nisrsim_port_state{")); err == nil && ports < 2*l.status.Hosts {
		err = fmt.Errorf("the metrics have %d ports for %d hosts", ports, l.status.Hosts)
	}
	return err
}

func (l *lab) advance(ctx context.Context, by time.Duration) (err error) {
	began := l.status.Time
	l.status, err = api.Advance.Call(ctx, l.client, api.AdvanceRequest{By: api.Duration(by)})
	if passed := l.status.Time.Sub(began); err == nil && passed < by {
		err = fmt.Errorf("the clock has moved by %v, not %v", passed, by)
	}
	return err
}

func (l *lab) flapUnderTraffic(ctx context.Context) error {
	if _, err := api.StartFlow.Call(ctx, l.client, model.StartFlow{Pattern: "all-to-all"}); err != nil {
		return err
	}
	_, err := api.AddFault.Call(ctx, l.client, model.AddFault{Kind: "flapping-link", Target: l.bench.flappingPort})
	return err
}

func (l *lab) flap(ctx context.Context) error {
	if err := l.advance(ctx, 5*time.Minute); err != nil {
		return err
	}
	flows, err := api.Flows.Call(ctx, l.client, api.None{})
	if err == nil && (len(flows) != 1 || flows[0].DeliveredGbps == 0) {
		err = fmt.Errorf("the traffic is %+v", flows)
	}
	return err
}

// startFlows offers each host's link more than it can carry, so that all flows share with others.
func (l *lab) startFlows(ctx context.Context) error {
	hosts := l.status.Hosts
	name := func(index int) string { return "h" + strconv.Itoa(index%hosts+1) }
	for flow := range l.bench.flows {
		pair := []string{name(flow), name(flow + 1 + flow/hosts*19)}
		started, err := api.StartFlow.Call(ctx, l.client, model.StartFlow{Pattern: "pair", Hosts: pair})
		if err != nil {
			return err
		}
		if started.DeliveredGbps == 0 {
			return fmt.Errorf("flow %d delivers nothing", started.ID)
		}
	}
	return nil
}

func (l *lab) passDay(ctx context.Context) error {
	if err := l.advance(ctx, l.bench.day); err != nil {
		return err
	}
	return allActive(fabric{hosts: l.status.Hosts}, l.status.ActiveHosts)
}

func (l *lab) wearCables(ctx context.Context) error {
	for host := 10; host <= l.status.Hosts; host += 10 {
		_, err := api.AddFault.Call(ctx, l.client, model.AddFault{Kind: "bad-cable", Target: "h" + strconv.Itoa(host)})
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *lab) endureCables(ctx context.Context) error {
	if err := l.advance(ctx, 10*time.Minute); err != nil {
		return err
	}
	noticed, _, err := l.bench.timed(l.command(ctx, "cli", "sw1", "pm errors show"))
	if err == nil && !bytes.Contains(noticed, []byte("LinkDowned")) {
		err = fmt.Errorf("the SM has seen no link drop:\n%s", tail(noticed))
	}
	return err
}

func (l *lab) pullSMBoard(ctx context.Context) error {
	if _, err := l.client.Do(ctx, model.Pull{Target: l.bench.smBoard}); err != nil {
		return err
	}
	if err := l.settle(ctx, l.bench.rerouted); err != nil {
		return err
	}
	if l.status.JoinedHosts != l.status.Hosts {
		return fmt.Errorf("%d of %d hosts have joined their broadcast group", l.status.JoinedHosts, l.status.Hosts)
	}
	return nil
}
