package exercises

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/verdict/scenario"
)

// hostLinks counts the Active links that lead to a host, or to something that does not answer.
func hostLinks(links []link) (active, silent, narrow int) {
	for _, l := range links {
		if strings.Contains(l.state, "Active") && (l.far.guid == 0 || l.far.isHost()) {
			active++
			if l.far.guid == 0 {
				silent++
			} else if strings.Contains(l.state, "1X") {
				narrow++
			}
		}
	}
	return active, silent, narrow
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// withoutIP counts the hosts that the SA's own list has as refused, or else those too slow for the group.
func (r room) withoutIP(status api.LabStatus, narrow int) int {
	if isEnclosure(status.Chassis[0]) {
		return narrow
	}
	hosts := regexp.MustCompile(`\bh\d+\b`).FindAllString(r.do("cli sw1 'multicast refused show'"), -1)
	slices.Sort(hosts)
	return len(slices.Compact(hosts))
}

// judge writes the ticket that the tools bear out.
func (r room) judge() (sentences []string) {
	status, links := report[api.LabStatus](r, "status"), r.links()
	r.do("advance 5s", "wait") // a link that flaps may have been down
	if again := r.links(); strings.Count(fmt.Sprint(again), "Active") >= strings.Count(fmt.Sprint(links), "Active") {
		links = again
	} else {
		r.do("advance 3s", "wait")
	}
	active, silent, narrow := hostLinks(links)
	if strings.Contains(r.tool("ibqueryerrors --switch -t 300"), "Duplicate Port") {
		// The tools take two ports with one GUID for one, so each host has to be asked.
		active = 0
		for index := range status.Hosts {
			active += min(strings.Count(r.try(fmt.Sprintf("exec --host h%d -- ibstat", index+1)).Stdout, "State: Active"), 1)
		}
	}
	say := func(holds bool, sentence string) {
		if holds {
			sentences = append(sentences, sentence)
		}
	}
	say(active < status.Hosts, "The scheduler has lost "+count(status.Hosts-active, "node")+".")
	say(r.routedHosts(links) < active, "Some nodes cannot be reached, though their ports are Active.")
	refused := r.withoutIP(status, narrow)
	say(refused > 0, "IP over InfiniBand is gone on "+count(refused, "running node")+".")
	say(strings.Contains(fmt.Sprint(links), "1X"), "Some MPI jobs run much more slowly than last week.")
	var noisy, flapping bool
	for _, counted := range r.newErrors(links) {
		noisy, flapping = noisy || isNoisy(counted), flapping || flaps(counted)
	}
	say(noisy, "Jobs fail now and then with retry errors.")
	say(flapping, "Jobs stall for a moment, again and again.")
	say(silent > 0 && strings.Contains(r.tool("ibnetdiscover -t 300"), "timed out"), "ibnetdiscover has become slow, and warns of a time-out.")
	say(len(r.alarms()) > 0, "A switch has raised an alarm.")
	return sentences
}

// routedHosts counts the adapters in the forwarding table of a switch that has hosts.
func (r room) routedHosts(links []link) int {
	first := slices.IndexFunc(links, func(l link) bool { return l.far.isHost() })
	if first < 0 {
		r.t.Fatalf("iblinkinfo finds no host: %v", links)
	}
	table := r.tool("ibroute -t 300 " + links[first].near.lid)
	return strings.Count(table, "\n0x") - strings.Count(table, "(Switch")
}

func TestTheToolsBearOutEachSentenceOfADrillsTicketAndFindNoMore(t *testing.T) {
	t.Parallel()
	eachDrill(t, func(t *testing.T, _ uint64, begin func() room) {
		r := begin()
		var said []string
		for line := range strings.Lines(report[scenario.Ticket](r, "scenario ticket").Text) {
			if sentence, is := strings.CutPrefix(strings.TrimSpace(line), "- "); is {
				said = append(said, sentence)
			}
		}
		if found := r.judge(); len(said) == 0 || !slices.Equal(said, found) {
			t.Errorf("the ticket says\n%q, and the tools\n%q, and the causes are\n%s", said, found, r.causes())
		}
	})
}
