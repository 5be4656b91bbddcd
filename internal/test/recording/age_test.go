package recording_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/app"
	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/files/record"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

var age = flag.Float64("age", 1, "the share of a month, or of a week, for which the benchmarks' labs are polled")

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// poll reads the counters of every host and of the switch port that it is on, from the first host. It works
// inside the process, where a real tool would take days for a month of polls. The recording gets the same MADs.
func poll(b *testing.B, running *app.App) {
	server := running.Server()
	if err := server.Loop.Do(func() {
		hosts, answers := server.Lab.Hosts(), 0
		channel := server.Lab.Programs.Open(hosts[0], 1, func(*mad.Packet) { answers++ })
		defer channel.Close()
		request, from := make(mad.MAD, mad.Size), hosts[0].Chip().Node().Port(1).LID()
		for index, host := range hosts {
			port := host.Chip().Node().Port(1)
			for lid, number := range map[mad.LID]uint8{port.LID(): 1, port.Peer().Node().Port(0).LID(): port.Peer().Number()} {
				request.Init(mad.ClassPerformance, mad.MethodGet, mad.AttrPortCounters, 0)
				request.SetTID(uint64(index))
				request[portSelectAt] = number
				channel.Send(&mad.Packet{SLID: from, DLID: lid, SrcQP: 1, DstQP: 1, PKey: mad.DefaultPKey, MAD: request, Outside: true})
			}
		}
		if answers != 2*len(hosts) {
			b.Errorf("%d answers from %d hosts", answers, len(hosts))
		}
	}); err != nil {
		b.Fatal(err)
	}
}

const portSelectAt = 65

// aged is a lab that has been polled each minute for a long time.
type aged struct {
	*app.App
	dir labdir.Dir
}

// timed reports the median CPU time of some work beside the wall time, and the longest wall time.
func timed(b *testing.B, prepare, work func()) {
	var used, passed []time.Duration
	for b.Loop() {
		b.StopTimer()
		prepare()
		runtime.GC()
		b.StartTimer()
		began, usedBefore := time.Now(), cpuTime()
		work()
		used, passed = append(used, cpuTime()-usedBefore), append(passed, time.Since(began))
	}
	b.ReportMetric(1000*median(used), "cpu-ms")
	b.ReportMetric(1000*slices.Max(used).Seconds(), "most-cpu-ms")
	b.ReportMetric(1000*slices.Max(passed).Seconds(), "longest-ms")
}

func benchmarkAged(b *testing.B, name string, days float64) {
	l := aged{dir: labdir.Dir(testenv.ShortDir(b))}
	l.App = start(b, l.dir, name)
	defer func() { l.Close() }()
	usedBefore := cpuTime()
	for range int(days * *age * 24 * 60) {
		poll(b, l.App)
		if err := l.Server().Loop.Advance(b.Context(), time.Minute); err != nil {
			b.Fatal(err)
		}
	}
	used := cpuTime() - usedBefore
	spent, pause := l.CheckpointCosts()
	file, err := os.Stat(l.dir.Path(record.FileName))
	if err != nil {
		b.Fatal(err)
	}
	b.Logf("%v of CPU time, %.1f%% of it for checkpoints; the longest pause was %v; %d MiB; %s",
		used.Round(time.Second), 100*spent.Seconds()/used.Seconds(), pause, file.Size()>>20, must(b, l.dir, "history", "--reach"))

	b.Run("undo", func(b *testing.B) {
		timed(b, func() { must(b, l.dir, "unplug", "h9/1") }, func() { must(b, l.dir, "undo") })
	})
	b.Run("resume", func(b *testing.B) {
		timed(b, func() { l.Close() }, func() { l.App = start(b, l.dir, "--resume") })
	})
	b.Run("rewind", func(b *testing.B) {
		random, client := rand.New(rand.NewPCG(1, 1)), api.NewClient(l.dir)
		var by string
		timed(b, func() {
			status, _ := api.Status.Call(b.Context(), client, api.None{})
			kept, _ := api.HistoryReach.Call(b.Context(), client, api.None{})
			by = fmt.Sprint(random.Int64N(int64(status.Time.Sub(kept.WholeFrom).Seconds())/10+1)+1, "s")
		}, func() { must(b, l.dir, "rewind", by) })
	})
}

// Give these two -benchtime 10x. Most of their time goes into making the past.
func BenchmarkISR9288AfterAMonth(b *testing.B) { benchmarkAged(b, "isr9288", 30) }
func Benchmark3456HostsAfterAWeek(b *testing.B) {
	benchmarkAged(b, "../../../examples/labs/hosts-3456.yaml", 7)
}
