package recording_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/test/harness"
)

var rounds = flag.Int("rounds", 2, "how many rounds of random actions to play on a running clock")

const roundSteps = 40

// TestRandomRoundsOnARunningClock adds to the soak test what needs the whole program: inputs that
// come at instants which the test does not choose, from a login, from host tools and from OpenSM.
func TestRandomRoundsOnARunningClock(t *testing.T) {
	need(t, "opensm", "sminfo", "perfquery", "ibportstate", "ibnetdiscover")
	for seed := range uint64(*rounds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			l := harness.Up(t, "isr9096", "--seed", fmt.Sprint(seed+1), "--clock", []string{"real", "20x"}[seed/2%2])
			stopSM := func() {}
			if seed%2 == 1 {
				stopSM = makeOpenSMMaster(t, l)
			}
			takeRandomSteps(t, l, random)
			stopSM()
			l.Run("clock", "manual")
			// The lab has met the end of OpenSM and of each tool by the time that it has settled.
			l.Try("wait")
			l.Run("snapshot", "end")
			before := truth(t, l)

			kill(t, l)
			up(t, l, "--resume")
			if truth(t, l) != before {
				t.Fatal("the resumed lab is another")
			}
			if result := l.Try("rewind", "midway"); result.Status != 0 || strings.Contains(result.Stdout+result.Stderr, "differs") {
				t.Fatalf("%+v", result)
			}
			forward := harness.New(t)
			up(t, forward, filepath.Join(l.Dir, "recordings", "before-rewind.isrsim"))
			if truth(t, forward) != before {
				t.Error("playing forward again leads elsewhere")
			}
		})
	}
}

func makeOpenSMMaster(t *testing.T, l *harness.Lab) (stop func()) {
	_, stop = l.Daemon("h2", "opensm", "-p", "15", "-s", "1")
	harness.Eventually(t, "OpenSM to be master", func() bool {
		return strings.Contains(l.Try("exec", "--", "sminfo").Stdout, "priority 15 state 3")
	})
	return stop
}

// takeRandomSteps leaves the first line board alone, which has the hosts of the tools and of OpenSM.
func takeRandomSteps(t *testing.T, l *harness.Lab, random *rand.Rand) {
	keys, expect := login(t, l)
	midway, taken := random.IntN(roundSteps), 0
	for step := range roundSteps {
		if step == midway {
			l.Run("snapshot", "midway")
		}
		host, board := fmt.Sprint("h", 25+random.IntN(6)), fmt.Sprint("sw1/line", 3+random.IntN(2))
		port := fmt.Sprint(13 + random.IntN(4))
		commands := []string{
			"unplug " + host + "/1", "plug " + host + "/1", "power cycle " + host, "replace " + host + "/1",
			"pull " + board, "insert " + board, "pull sw1/psu2", "insert sw1/psu2", "advance 3s",
			"fault add bad-cable " + host + "/1", "fault add flapping-link " + host + "/1", "traffic start random",
			"exec -- ibnetdiscover -t 20", "exec -- perfquery -R", "exec -- ibportstate -D 0,1 1 query", "exec -- ibportstate -D 0,1 " + port + " reset",
		}
		if random.IntN(5) == 0 {
			name := fmt.Sprint("step", step)
			fmt.Fprintf(keys, "port reset line2/%s\rconfig\rnames\rsystem-name set %s\rend\r", port, name)
			expect(name + "# ")
		} else if l.Try(strings.Fields(commands[random.IntN(len(commands))])...).Status == 0 {
			taken++
		}
	}
	if taken < roundSteps/4 {
		t.Errorf("the lab took only %d commands", taken)
	}
}
