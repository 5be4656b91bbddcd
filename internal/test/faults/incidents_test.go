package faults

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

func incidentFile(name string) string { return "../../../examples/incidents/" + name + ".yaml" }

func incident(t *testing.T, name string) *harness.Lab {
	t.Helper()
	t.Parallel()
	return harness.Up(t, incidentFile(name), "--clock", "manual")
}

func TestSlowBlades(t *testing.T) {
	l := incident(t, "slow-blades")
	stateSoonAfterBoot := func(host string) string {
		l.Run("power", "cycle", host)
		l.Run("advance", "30s")
		return find(t, tool(t, l, host, "ibstat"), `State: (\w+)`)
	}
	harness.Contains(t, stateSoonAfterBoot("server2"), "Active")
	harness.Contains(t, stateSoonAfterBoot("sw1-blade3"), "Down")
	l.Run("advance", "2m")
	harness.Contains(t, tool(t, l, "sw1-blade3", "ibstat"), "State: Down")
	l.Run("advance", "3m")
	harness.Contains(t, tool(t, l, "sw1-blade3", "ibstat"), "State: Active", "Rate: 40")

	l.Run("replace", "sw1-blade3")
	harness.Contains(t, stateSoonAfterBoot("sw1-blade3"), "Active")
}

func TestHungHost(t *testing.T) {
	l := incident(t, "hung-host")
	output := tool(t, l, "h1", "ibnetdiscover", "-t", "200")
	route := find(t, output, `DR path slid 0; dlid 0; ([\d,]+) .*timed out`)
	lacks(t, output, `"h42 HCA-1"`)

	l.Run("power", "cycle", "h42")
	l.Run("wait")
	harness.Contains(t, tool(t, l, "h1", "smpquery", "-D", "nodedesc", route), "h42 HCA-1")
	output = tool(t, l, "h1", "ibnetdiscover")
	harness.Contains(t, output, `"h42 HCA-1"`)
	lacks(t, output, "timed out")
}

// openSM is the real subnet manager, on the first host.
type openSM struct {
	t    *testing.T
	lab  *harness.Lab
	path string
	stop func()
}

func startOpenSM(t *testing.T, l *harness.Lab) openSM {
	t.Helper()
	path := filepath.Join(t.TempDir(), "opensm.log")
	// -D 7 logs the end of each light sweep, and -d2 writes each line at once. With many SMPs under way, their time-outs pass together.
	command := l.Command("exec", "--", testenv.Program(t, "opensm"), "--sweep", "1", "-D", "7", "-d2", "--maxsmps", "64", "--log_file", path)
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	stop := sync.OnceFunc(func() {
		_ = command.Process.Signal(syscall.SIGTERM)
		_ = command.Wait()
	})
	t.Cleanup(stop)
	return openSM{t, l, path, stop}
}

func (o openSM) log() string {
	log, _ := os.ReadFile(o.path) // there is none at first
	return string(log)
}

// until lets the links that OpenSM restarts train again, until a condition holds.
func (o openSM) until(what string, condition func() bool) {
	o.t.Helper()
	harness.Eventually(o.t, what, func() bool {
		o.lab.Run("wait")
		return condition()
	})
}

// nextLightSweep returns what is logged between the ends of the next two light sweeps.
func (o openSM) nextLightSweep() string {
	o.t.Helper()
	var parts []string
	mark := len(o.log())
	o.until("two light sweeps have ended", func() bool {
		parts = strings.Split(o.log()[mark:], "LIGHT SWEEP COMPLETE")
		return len(parts) > 2
	})
	return parts[1]
}

const unknownRemoteSide = "Unknown remote side for node"

func TestUnknownRemoteSide(t *testing.T) {
	l := incident(t, "unknown-remote-side")
	for range 2 {
		sm := startOpenSM(t, l)
		sm.until("OpenSM has swept twice", func() bool { return strings.Count(sm.log(), "LIGHT SWEEP COMPLETE") >= 2 })
		// Ports 4 to 6 of each line chip lead to the second fabric board.
		find(t, sm.log(), unknownRemoteSide+` \w+ \(.*sLB-24D\) port [456]\.`)
		lacks(t, sm.nextLightSweep(), unknownRemoteSide)
		sm.stop()
	}

	// Both tools ask about the same midplane link, from the third line board's first chip.
	disagree := func() bool {
		for range 5 {
			l.Run("wait")
			slow := strings.Contains(tool(t, l, "h1", "ibnetdiscover"), "4xSDR")
			l.Run("advance", "45s")
			l.Run("wait")
			if slow && find(t, tool(t, l, "h49", "smpquery", "-D", "portinfo", "0,1", "4"), `LinkSpeedActive:\.+(\S+)`) == "5.0" {
				return true
			}
		}
		return false
	}
	if !disagree() {
		t.Error("ibnetdiscover never saw SDR shortly before smpquery saw DDR")
	}
	l.Run("replace", "sw1/fabric2")
	if disagree() {
		t.Error("the tools disagree about a new board")
	}
	lacks(t, tool(t, l, "h1", "ibnetdiscover"), "4xSDR")
}

// ibdiagnet takes many seconds of Tcl over 721 nodes, so it meets the same faults in a tree with one host on each leaf.
func TestDeadEndKeepsCountersFromIbdiagnet(t *testing.T) {
	t.Parallel()
	full, err := os.ReadFile(incidentFile("dead-end"))
	before, after, found := strings.Cut(string(full), "base: fabric-721")
	if !found {
		t.Fatalf("the incident has another fabric: %v", err)
	}
	small := filepath.Join(t.TempDir(), "dead-end.yaml")
	if err := os.WriteFile(small, []byte(before+"fat_tree: {spine_model: isr9024-m, leaves: 7, uplinks: 3, hosts: 7}"+strings.ReplaceAll(after, "    attribute:", "    above: 6\n    attribute:")), 0o600); err != nil {
		t.Fatal(err)
	}
	l := harness.Up(t, small, "--clock", "manual")
	ibdiagnet := func() string { return tool(t, l, "h1", "ibdiagnet", "-pc", "-o", t.TempDir()) }
	const whole, unreadCounters = "15 nodes (8 Switches & 7 CA-s)", "Could not get PM info"
	harness.Contains(t, ibdiagnet(), whole, unreadCounters, "pmGetPortCounters", "failed 4 consecutive times")

	l.Run("power", "cycle", "leaf7")
	l.Run("wait")
	output := ibdiagnet()
	harness.Contains(t, output, whole, "No illegal PM counters values were found")
	lacks(t, output, unreadCounters)
}

func TestOpenSMMeetsBadTableTopsAndRefusedJoins(t *testing.T) {
	t.Parallel()
	l := harness.Up(t, "isr9024", "--sm", "none", "--clock", "manual")
	l.Run("fault", "add", "bad-fdb-top", "sw1/chip1")
	l.Run("fault", "add", "refused-joins", "sw1/chip1")
	sm := startOpenSM(t, l)
	sm.until("OpenSM refuses a join", func() bool {
		l.Run("advance", "10s")
		return strings.Contains(sm.log(), "ERR 1B12")
	})
	harness.Contains(t, sm.log(), "ERR 3610", "Bad LinearFDBTop value = 0xC000")
	find(t, sm.log(), `ERR 1B12: .* \((ISR9024.*)\), sending IB_SA_MAD_STATUS_REQ_INVALID`)
	l.Run("reach")
}

func TestDeadEnd(t *testing.T) {
	l := incident(t, "dead-end")
	const deadEnd = "Dead end path on switch"
	l.Run("reach")
	uplink := func() string { return tool(t, l, "h130", "smpquery", "-t", "100", "-D", "portinfo", "0,1", "24") }
	lacks(t, uplink(), "LinkState")
	l.Run("power", "off", "h[601-653]")
	harness.Contains(t, uplink(), "LinkState")
	l.Run("power", "on", "h[601-653]")
	l.Run("wait")

	l.Run("cli", "sw1", "config", "sm", "sm-info mode set disable")
	sm := startOpenSM(t, l)
	lid := func(host string) string { return find(t, tool(t, l, host, "ibstat"), `Base lid: (\d+)`) }
	askForPath := func() string { return tool(t, l, "h1", "saquery", "--src-to-dst", lid("h1")+":"+lid("h130")) }
	sm.until("OpenSM meets a dead end", func() bool {
		askForPath()
		log := sm.log()
		return strings.Contains(log, deadEnd) && strings.Contains(log, unknownRemoteSide)
	})
	harness.Contains(t, l.Try("reach", "h1", "h130").Stdout, "0 of 1")
	l.Run("reach", "h1", "h653")

	l.Run("power", "cycle", "leaf7")
	sm.until("all hosts reach each other", func() bool { return l.Try("reach").Status == 0 })
	lacks(t, sm.nextLightSweep(), unknownRemoteSide)
	harness.Contains(t, askForPath(), "PathRecord dump")
	if nodes := strings.Count(tool(t, l, "h1", "ibnodes"), " ports "); nodes != 721 {
		t.Errorf("%d nodes are found", nodes)
	}
}
