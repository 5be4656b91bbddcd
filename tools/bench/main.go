//go:build linux

// Command bench measures isrsim against its targets, and beside ibsim with
// OpenSM on the same fabrics. docs/reference/performance.md has the method and the figures.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// fabric is a lab file in examples/labs, what it must turn out to hold, and its targets. A zero is no target.
type fabric struct {
	name         string
	hosts, chips int

	startSeconds, startRatio, discoverRatio float64
	peakMiB, idlePercent, daySeconds        float64
	// A fabric with a detachedRatio is also started from a net file, resumed, and discovered under exec --devices.
	detachedRatio, resumeRatio                float64
	saveSeconds, reachSeconds, metricsSeconds float64
}

func (f fabric) String() string { return grouped(float64(f.hosts)) + " hosts" }

// plan says which fabrics each row is measured on.
type plan struct {
	compared, idle []fabric
	small, large   fabric
	// board is pulled from rerouted. port is on a line board that it serves.
	rerouted    fabric
	board, port string
	// smBoard is the one that its SM is attached through.
	smBoard string
	// scaled is for the commands whose output grows with the lab.
	scaled []fabric
	// flappingPort is a port of flapped.
	flapped      fabric
	flappingPort string
	// worn gets a bad cable on every tenth host.
	worn fabric
	// flows are started in small.
	flows int
	// day passes in each of aged.
	day  time.Duration
	aged []fabric
}

func fullPlan() plan {
	one := fabric{name: "hosts-288", hosts: 288, chips: 36, startSeconds: 0.3, peakMiB: 40, idlePercent: 1, daySeconds: 0.5}
	leaves := fabric{name: "hosts-653", hosts: 653, chips: 68}
	middle := fabric{name: "hosts-3456", hosts: 3456, chips: 720, startRatio: 20, detachedRatio: 40, resumeRatio: 70, discoverRatio: 1.8, daySeconds: 3}
	wide := fabric{name: "hosts-12960", hosts: 12960, chips: 972, startRatio: 60, idlePercent: 5, saveSeconds: 1, metricsSeconds: 0.5}
	large := fabric{name: "lids-45000", hosts: 41820, chips: 3180, startSeconds: 20, peakMiB: 2048, reachSeconds: 5}
	return plan{
		compared: []fabric{one, middle, wide},
		idle:     []fabric{one, wide},
		scaled:   []fabric{middle, wide, large},
		small:    one,
		large:    large,
		rerouted: wide, board: "sw2/fabric2", port: "sw2/line1/1", smBoard: "sw1/fabric1",
		flapped: leaves, flappingPort: "sw1/line1/1",
		worn: middle, flows: 4096, day: 24 * time.Hour, aged: []fabric{one, middle},
	}
}

var (
	// usualRows make the table of docs/reference/performance.md.
	usualRows = []string{"start", "discover", "exec", "large", "reroute", "board", "save", "reach", "metrics", "flapping", "cables", "day"}
	rowNames  = slices.Concat(usualRows, []string{"start-cpu", "flows", "latency", "busy", "idle"})
)

// bench is one run of the tool.
type bench struct {
	plan
	rows           []string
	runs, peerRuns int
	idleFor        time.Duration
	probeEvery     time.Duration

	// ctx ends at an interrupt.
	ctx context.Context
	// program is isrsim, and environment is what every child gets.
	program string
	// before is another isrsim to measure CPU time beside, or "".
	before      string
	environment []string
	// root is the module's folder, and scratch one that is removed at the end.
	root, scratch string
	progress      io.Writer

	results []result
}

func main() {
	b := &bench{plan: fullPlan(), environment: os.Environ(), progress: os.Stderr}
	rows := flag.String("rows", strings.Join(usualRows, ","), "the `rows` to measure, of "+strings.Join(rowNames, ","))
	most := flag.Int("hosts", 12960, "leave out the fabrics of start, start-cpu, discover, idle, day, save, reach and metrics that have more than this `number` of hosts")
	least := flag.Int("from-hosts", 0, "likewise, those that have fewer than this `number`")
	flag.StringVar(&b.before, "before", "", "measure this `program` too, in turns, in the rows of CPU time but reroute and idle")
	flag.IntVar(&b.runs, "runs", 3, "runs of each measurement; the short ones take a multiple")
	flag.IntVar(&b.peerRuns, "peer-runs", 1, "starts of ibsim with OpenSM on each fabric; 0 leaves ibsim out")
	flag.DurationVar(&b.idleFor, "idle", 65*time.Second, "how long to watch idle labs; the default takes in a poll of all counters")
	flag.DurationVar(&b.probeEvery, "probe", 10*time.Millisecond, "the interval between the probes of the row latency; whole processes come at three times that")
	flag.StringVar(&b.program, "isrsim", "", "measure this `program` instead of building one")
	flag.Parse()
	b.rows = strings.Split(*rows, ",")
	if err := b.checkFlags(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(2)
	}
	for _, list := range []*[]fabric{&b.compared, &b.idle, &b.scaled, &b.aged} {
		*list = slices.DeleteFunc(*list, func(f fabric) bool { return *most > 0 && f.hosts > *most || f.hosts < *least })
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := b.run(ctx)
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	stop()
	b.report(os.Stdout)
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) checkFlags(arguments []string) error {
	for _, row := range b.rows {
		if !slices.Contains(rowNames, row) {
			return fmt.Errorf("there is no row %q; choose from %s", row, strings.Join(rowNames, ", "))
		}
	}
	if len(arguments) > 0 {
		return fmt.Errorf("%q is not a flag; -help lists them", arguments[0])
	}
	if b.runs < 1 || b.peerRuns < 0 || b.idleFor <= 0 || b.probeEvery <= 0 {
		return errors.New("-runs, -idle and -probe must be positive, and -peer-runs not negative")
	}
	return nil
}

func (b *bench) wants(row string) bool { return slices.Contains(b.rows, row) }

func (b *bench) say(format string, args ...any) { fmt.Fprintf(b.progress, format+"\n", args...) }

func (b *bench) run(ctx context.Context) error {
	b.ctx = ctx
	return try(b.measureAll)
}

func (b *bench) measureAll() {
	b.scratch = must(os.MkdirTemp("", "isrsim-bench"))
	defer os.RemoveAll(b.scratch)
	b.prepare()
	for _, f := range b.compared {
		within(f.String(), func() { b.compare(f) })
	}
	for _, row := range []struct {
		name    string
		measure func()
	}{
		{"exec", b.measureExec}, {"large", b.measureLarge}, {"reroute", b.measureReroute},
		{"latency", b.measureLatency}, {"idle", b.measureIdle}, {"start-cpu", b.measureStartCPU}, {"busy", b.measureBusy},
	} {
		if b.wants(row.name) {
			b.say("%s", row.name)
			within(row.name, row.measure)
		}
	}
	b.measureJobs()
}

// prepare finds the module and the outside programs, and builds isrsim as a release does.
func (b *bench) prepare() {
	needed := []string{"iblinkinfo", "ibnetdiscover", "ibroute", "smpquery"}
	if b.peerRuns > 0 {
		needed = append(needed, "ibsim", "ibsim-run", "opensm")
	}
	for _, name := range needed {
		findProgram(name)
	}
	within("run this inside a clone of isrsim", func() {
		module := must(exec.CommandContext(b.ctx, "go", "env", "GOMOD").Output())
		b.root = filepath.Dir(strings.TrimSpace(string(module)))
		must(os.Stat(b.labFile(b.small)))
	})
	if b.before != "" {
		b.before = must(filepath.Abs(b.before))
	}
	if b.program != "" {
		b.program = must(filepath.Abs(b.program))
		return
	}
	b.say("building isrsim")
	b.program = filepath.Join(b.scratch, "isrsim")
	build := b.command(b.ctx, []string{"CGO_ENABLED=0"}, "go", "build", "-o", b.program, "./cmd/isrsim")
	build.Dir = b.root
	b.timed(build)
}

func (b *bench) labFile(f fabric) string {
	return filepath.Join(b.root, "examples", "labs", f.name+".yaml")
}
