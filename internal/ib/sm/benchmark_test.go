package sm_test

import (
	"path"
	"runtime"
	"testing"
	"time"

	labspec "github.com/isrsim/isrsim/internal/lab/spec"

	"github.com/isrsim/isrsim/internal/ib/sm/routing"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/input"
)

var (
	hosts3456  = labspec.FatTree{Spines: 12, SpineModel: "isr9288", Leaves: 288, LeafModel: "isr9024", Hosts: 3456}
	hosts12960 = labspec.FatTree{Spines: 9, SpineModel: "isr9288", Leaves: 648, LeafModel: "isr9024", Hosts: 12960, Uplinks: 4}
	lids45000  = labspec.FatTree{Spines: 29, SpineModel: "isr9288", Leaves: 2088, LeafModel: "isr9024", Hosts: 41760, Uplinks: 4}
)

// settleTimed settles a lab, and returns the longest time for which one instant held the model.
func settleTimed(l *lab.Lab) (longest time.Duration) {
	for !l.Clock.Settled() {
		next, _ := l.Clock.Next()
		began := time.Now()
		l.Clock.RunUntil(next)
		longest = max(longest, time.Since(began))
	}
	return longest
}

func benchmarkStart(b *testing.B, spec lab.Spec) {
	for b.Loop() {
		l, err := lab.New(spec, lab.Options{})
		if err != nil {
			b.Fatal(err)
		}
		l.Clock.Settle(time.Hour)
		same(b, "active hosts", l.ActiveHosts(), len(spec.Hosts))
		l.Clock.Close()
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys>>20), "process-MiB")
}

func BenchmarkStart3456Hosts(b *testing.B)  { benchmarkStart(b, treeSpec(b, hosts3456)) }
func BenchmarkStart12960Hosts(b *testing.B) { benchmarkStart(b, treeSpec(b, hosts12960)) }
func BenchmarkStart45000LIDs(b *testing.B)  { benchmarkStart(b, treeSpec(b, lids45000)) }

func BenchmarkStart3456HostsWithTwelveManagers(b *testing.B) {
	spec := treeSpec(b, hosts3456)
	for index := range spec.Chassis {
		spec.Chassis[index].SMDisabled = false
	}
	benchmarkStart(b, spec)
}

func BenchmarkRerouteAt12960Hosts(b *testing.B) {
	for _, engine := range routing.Engines {
		b.Run(string(engine), func(b *testing.B) {
			r := roomOf(b, treeSpec(b, hosts12960))
			r.routeBy(engine)
			var longest time.Duration
			for b.Loop() {
				r.Must(r.Pull("sw2/fabric2"))
				longest = max(longest, settleTimed(r.Lab))
				b.StopTimer()
				r.do(r.Insert("sw2/fabric2", lab.Insertion{}))
				b.StartTimer()
			}
			b.ReportMetric(longest.Seconds()*1000, "longest-hold-ms")
		})
	}
}

// The manager starts again on another board, and so sends every table.
func BenchmarkRerouteAt12960HostsWithoutTheManagersBoard(b *testing.B) {
	r := roomOf(b, treeSpec(b, hosts12960))
	for b.Loop() {
		board := path.Dir(r.Target("sw1").Chassis.ManagementChip().Node().Name)
		r.do(r.Pull(board))
		b.StopTimer()
		r.do(r.Insert(board, lab.Insertion{}))
		b.StartTimer()
	}
}

func BenchmarkIdleMinuteAt3456Hosts(b *testing.B)  { benchmarkIdleMinute(b, hosts3456) }
func BenchmarkIdleMinuteAt12960Hosts(b *testing.B) { benchmarkIdleMinute(b, hosts12960) }

func benchmarkIdleMinute(b *testing.B, tree labspec.FatTree) {
	r := roomOf(b, treeSpec(b, tree))
	for b.Loop() {
		r.Clock.RunFor(time.Minute)
	}
}

func BenchmarkTenMinutesOfBadCablesAt3456Hosts(b *testing.B) {
	r := roomOf(b, treeSpec(b, hosts3456))
	for index := 9; index < len(r.Hosts()); index += 10 {
		_, err := r.Do(input.Test, lab.AddFault{Kind: "bad-cable", Target: r.Hosts()[index].Name})
		if err != nil {
			b.Fatal(err)
		}
	}
	manager := r.Target("sw1").Chassis.SM()
	before := manager.Status().MADsSent
	for b.Loop() {
		r.Clock.RunFor(10 * time.Minute)
	}
	b.ReportMetric(float64(manager.Status().MADsSent-before)/float64(b.N), "MADs/op")
}

func BenchmarkADayOfAnISR9288(b *testing.B) {
	r := presetRoom(b, "isr9288")
	for b.Loop() {
		r.Clock.RunFor(24 * time.Hour)
	}
}
