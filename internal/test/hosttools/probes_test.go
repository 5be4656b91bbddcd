//go:build linux

package hosttools

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

var bothWays = []string{"--devices=false", "--devices"}

func TestProgramsThatProbeForAnAdapterFallBack(t *testing.T) {
	t.Parallel()
	fabricInfo, ucxInfo := testenv.Program(t, "fi_info"), testenv.Program(t, "ucx_info")
	testenv.Program(t, "mpirun")
	vendors := compile(t, "vendors", "-libverbs", "-lefa", "-lmlx4", "-lmlx5")
	rank := compile(t, "ranks", "-l:libmpi.so.40")
	s := upFile(t, twoNewAdapters)
	match(t, s.Run("exec", vendors), `^passed$`)
	// Beside the transports that look for an adapter they have only shared memory. Open MPI runs as one
	// rank without its daemon, which would listen on every interface.
	s.Env = []string{
		"FI_PROVIDER=shm,verbs,efa", "UCX_TLS=sm,self,ib", "UCX_WARN_INVALID_CONFIG=n",
		"OMPI_MCA_btl=^tcp", "OMPI_MCA_ess_singleton_isolated=1",
	}
	for _, way := range bothWays {
		match(t, s.Run("exec", way, fabricInfo, "-l"), `^shm:$`)
		match(t, s.Run("exec", way, fabricInfo), `^provider: shm$`)
		listed := s.Try("exec", way, ucxInfo, "-d", "-t", "posix")
		match(t, listed.Stdout, `Transport: posix$`)
		count(t, listed.Stdout+listed.Stderr, `ERROR|WARN`, 0)
		if ran := s.Try("exec", way, rank); ran.Status != 0 || ran.Stdout != "met\n" {
			t.Errorf("Open MPI with %s: %+v", way, ran)
		}
	}
}

func TestCountersCannotBeReadWhileThePMAIsSilent(t *testing.T) {
	t.Parallel()
	const counters = "/sys/class/infiniband/mlx5_0/ports/1/counters/"
	s := upFile(t, twoNewAdapters)
	s.Run("fault", "add", "hung-agent", "a", "class=pma")
	for _, way := range bothWays {
		for _, read := range []string{
			"cat " + counters + "symbol_error",
			"cd " + counters + "; head -c 1 port_rcv_data",
			"sed -n p " + counters + "symbol_error",                                    // by stdio
			"cat " + counters + "symbol_error >$ISRSIM_DIR/copy; cat $ISRSIM_DIR/copy", // by copy_file_range
		} {
			result := s.Try("exec", way, "env", "LC_ALL=C", "sh", "-c", read)
			if result.Stdout != "" || !strings.Contains(result.Stderr, "Invalid argument") {
				t.Errorf("%s with %s: %+v", read, way, result)
			}
		}
		match(t, s.Run("exec", way, "cat", counters+"../state"), `ACTIVE`)
		match(t, s.Run("exec", way, "--host", "b", "cat", counters+"symbol_error"), `^0$`)
	}
	address := freeAddress(t)
	s.daemon("a", testenv.Program(t, "prometheus-node-exporter"), "--web.listen-address="+address, "--collector.disable-defaults", "--collector.infiniband")
	var page string
	harness.Eventually(t, "node_exporter answers", func() bool {
		page = scrape(address)
		return page != ""
	})
	// Version 1.5.0 leaves out what it cannot read. Later ones fail their whole collector.
	count(t, page, `^node_infiniband_\w+_total`, 0)
	s.Run("fault", "clear", "--all")
	match(t, scrape(address), `^node_infiniband_symbol_error_total.* 0$`)
	for _, way := range bothWays {
		match(t, s.Run("exec", way, "cat", counters+"symbol_error"), `^0$`)
	}
}

func TestIbdiagnetBlamesNoPauseOfTheLabOnTheFabric(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "ibdiagnet")
	s := up(t, "isr9096-ddr")
	pid := s.Status().PID
	var pauses sync.WaitGroup
	defer pauses.Wait()
	pauses.Go(func() {
		for range 8 {
			time.Sleep(100 * time.Millisecond)
			_ = syscall.Kill(pid, syscall.SIGSTOP)
			time.Sleep(300 * time.Millisecond) // three of its time-outs
			_ = syscall.Kill(pid, syscall.SIGCONT)
		}
	})
	report := s.try("ibdiagnet")
	count(t, report, `^-E-`, 0)
	match(t, report, `108 nodes \(12 Switches & 96 CA-s\) discovered`)
}

func TestOtherUsersCannotReachWhatProgramsWrite(t *testing.T) {
	t.Parallel()
	s := up(t, "isr9024")
	hosts := filepath.Join(s.Dir, "hosts")
	expectClosed := func(when string) {
		t.Helper()
		if info, err := os.Stat(hosts); err != nil || info.Mode().Perm() != 0o700 {
			t.Errorf("%s: %v, %v", when, info, err)
		}
	}
	s.Run("sysfs", "--once")
	expectClosed("made for sysfs")
	if err := os.RemoveAll(hosts); err != nil {
		t.Fatal(err)
	}
	s.Run("exec", "true")
	expectClosed("made for exec")
	s.Run("down")
	if err := os.Chmod(hosts, 0o755); err != nil {
		t.Fatal(err)
	}
	s.Run("up", "--resume", "--detach")
	expectClosed("left open by a release")
}
