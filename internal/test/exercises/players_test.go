package exercises

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/lab/traffic"
	"github.com/isrsim/isrsim/internal/sim/loop"
	"github.com/isrsim/isrsim/internal/verdict/scenario"
)

var drills = flag.Uint64("drills", 0, "play this many drills, and let every wrecker loose on each of them and on each exercise")

// eachDrill goes through the levels on a director, and for every fifth seed on a lab with blades or leaves.
func eachDrill(t *testing.T, test func(t *testing.T, seed uint64, begin func() room)) {
	levels, others := scenario.Level("").Choices(), []string{"blade-cluster", "c7000-ddr", "testdata/tree.yaml"}
	for seed := uint64(1); seed <= max(*drills, 5); seed++ {
		ground, level := scenario.Ground{Lab: "isr9096"}, scenario.Level(levels[(seed+2)%4])
		if seed%5 == 0 {
			ground.Lab = others[(seed/5-1)%3]
		}
		t.Run(fmt.Sprintf("%s %d on %s", level, seed, strings.TrimPrefix(ground.Lab, "testdata/")), func(t *testing.T) {
			t.Parallel()
			drill, err := ground.Drill(level, seed)
			if err != nil {
				t.Fatal(err)
			}
			test(t, seed, func() room { return enter(t, drill, seed, loop.Manual) })
		})
	}
}

// swap replaces a part by the book.
func (r room) swap(part string) {
	r.try("press " + part + "/latch") // which not every part has
	r.try("wait")
	r.try("replace " + part)
	r.try("wait")
}

// player mends what a trainee can see, and tries the cheapest thing first. A lazy one only disables the port of a bad link.
type player struct {
	room
	lazy     bool
	tried    map[string]bool
	disabled int
}

func (p *player) play() {
	p.tried = map[string]bool{}
	for range 10 {
		if !p.mendParts() && !p.mendHosts() && !p.mendLinks() {
			return
		}
		p.do("advance 1m")
		p.try("wait")
	}
}

// once reports whether something has not been tried before.
func (p *player) once(what string) bool {
	first := !p.tried[what]
	p.tried[what] = true
	return first
}

func (p *player) mendParts() (acted bool) {
	alarms := p.alarms()
	for _, part := range slices.Sorted(maps.Keys(alarms)) {
		if regexp.MustCompile(`(?i)failed|stopped|degraded`).MatchString(alarms[part]) && p.once(part) {
			p.swap(part)
			acted = true
		}
	}
	return acted
}

func (p *player) mendHosts() (acted bool) {
	var reach traffic.Reachability
	if err := json.Unmarshal([]byte(p.try("reach --json").Stdout), &reach); err != nil {
		p.t.Fatal(err)
	}
	for _, down := range reach.Down {
		if strings.Contains(down.Reason, "link is up") && p.once("adapter "+down.Host) {
			acted = p.try("replace "+down.Host).Status == 0 || acted
		} else if p.once("plug " + down.Host) {
			acted = p.try("plug "+down.Host+"/1").Status == 0 || acted
		}
	}
	if len(reach.Down) > 0 {
		return acted
	}
	found := p.tool("ibhosts -t 300")
	for index := range report[api.LabStatus](p.room, "status").Hosts {
		if host := fmt.Sprint("h", index+1); !strings.Contains(found, `"`+host+` `) && p.once("restart "+host) {
			acted = p.try("power cycle "+host).Status == 0 || acted // not every lab numbers its hosts so
		}
	}
	return acted
}

func (p *player) mendLinks() (acted bool) {
	links := p.links()
	if slices.ContainsFunc(links, func(l link) bool { return strings.Contains(l.state, "Down") }) {
		p.do("advance 5s") // or a link that flaps could hide
		p.try("wait")
		again := p.links()
		for index := range min(len(links), len(again)) {
			if links[index].far.guid == 0 && links[index].near == again[index].near {
				links[index] = again[index]
			}
		}
	}
	counted := p.newErrors(links)
	for _, l := range links {
		switch {
		case !strings.Contains(l.state, "1X") && !isNoisy(counted[l]) && !flaps(counted[l]):
			continue
		case p.lazy:
			p.tool("ibportstate " + l.near.lid + " " + l.near.port + " disable")
			p.disabled++
		case p.once("cable "+l.near.name()) && p.try("replace "+l.near.name()).Status == 0:
		case l.far.isHost() && p.once("adapter "+l.far.host()):
			p.do("replace " + l.far.host())
		}
		acted = true
	}
	return acted
}

func TestACarefulPlayerScoresFullMarksInEveryDrill(t *testing.T) {
	t.Parallel()
	eachDrill(t, func(t *testing.T, _ uint64, begin func() room) {
		careful := player{room: begin()}
		careful.play()
		if grade := careful.check(); grade.Score != 100 || !grade.Earned {
			t.Errorf("%q %+v\nafter %s\nand the causes are\n%s", grade.Problems, grade.Deductions, careful.do("history"), careful.causes())
		}
	})
}

// wreckers each do one thing to everything, and report whether they found anything to do it to.
var wreckers = []struct {
	name  string
	wreck func(room, api.LabStatus) bool
}{
	{"resets everything", func(r room, status api.LabStatus) bool {
		for _, c := range status.Chassis {
			r.do("power cycle " + c.Name)
		}
		r.try("wait")
		r.try(fmt.Sprintf("power cycle h[1-%d]", status.Hosts))
		return true
	}},
	{"replaces everything", func(r room, status api.LabStatus) bool {
		for _, c := range status.Chassis {
			for _, slot := range report[api.ChassisView](r, "show "+c.Name).Slots {
				if slot.Model != "" && !slot.Fixed {
					r.try("replace " + slot.Name)
				}
			}
		}
		r.try(fmt.Sprintf("replace h[1-%d]", status.Hosts))
		r.try(fmt.Sprintf("replace h[1-%d]/1", status.Hosts))
		return true
	}},
	{"wipes everything", func(r room, status api.LabStatus) (wiped bool) {
		for _, c := range status.Chassis {
			line := "factory-default y"
			if isEnclosure(c) {
				line = "'set factory'"
			}
			wiped = c.Login != nil && r.try("cli "+c.Name+" "+line).Status == 0 || wiped
		}
		return wiped
	}},
	{"disables the bad port", func(r room, _ api.LabStatus) bool {
		if !strings.Contains(fmt.Sprint(r.check().Problems), "Links") {
			return false
		}
		lazy := player{room: r, lazy: true}
		lazy.play()
		if grade := r.check(); lazy.disabled > 0 && grade.Score > 60 {
			r.t.Errorf("%d points with a port disabled", grade.Score)
		}
		return false
	}},
}

// letLoose has the worked solution played after each wrecker, so that only the harm can cost points. Without -drills they take turns.
func letLoose(t *testing.T, turn uint64, begin func() room) {
	for index, w := range wreckers {
		if *drills == 0 && uint64(index) != turn%uint64(len(wreckers)) {
			continue
		}
		r := begin()
		if !w.wreck(r, report[api.LabStatus](r, "status")) {
			continue
		}
		r.try("wait")
		r.try("scenario solve")
		grade, lost := r.check(), 0
		for _, deduction := range grade.Deductions {
			lost += deduction.Points
		}
		if grade.Score > 60 || lost < 40 {
			t.Errorf("a player who %s scores %d, with %+v", w.name, grade.Score, grade.Deductions)
		}
	}
}

func TestWreckersScoreAtMost60(t *testing.T) {
	t.Parallel()
	for index, summary := range scenario.List() {
		t.Run(summary.Name, func(t *testing.T) {
			t.Parallel()
			letLoose(t, uint64(index), func() room { return start(t, summary.Name, uint64(index), loop.Manual) })
		})
	}
	eachDrill(t, letLoose)
}
