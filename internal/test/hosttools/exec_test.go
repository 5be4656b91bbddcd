//go:build linux

package hosttools

import (
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/isrsim/isrsim/internal/access/umad/library"
	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

func TestAProgramBuiltAgainstRdmaCore(t *testing.T) {
	t.Parallel()
	if _, err := os.Stat("/usr/include/infiniband/umad.h"); err != nil {
		testenv.Missing(t, "libibumad-dev")
	}
	s, program := up(t, "isr9096"), filepath.Join(t.TempDir(), "api")
	if output, err := exec.Command("cc", "-o", program, "testdata/api.c", "-libumad", "-pthread").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	match(t, s.Run("exec", program), `^passed$`)
	if leds := harness.JSON[map[string]struct{ State string }](s.Lab, "leds", "sw1"); leds["sw1/line1/info"].State == "off" || leds["sw1/line2/info"].State != "off" {
		t.Errorf("after LedInfo, line 1 has %v and line 2 has %v", leds["sw1/line1/info"], leds["sw1/line2/info"])
	}
}

func TestOnlyIbisIsMadeToWaitForItsAnswer(t *testing.T) {
	t.Parallel()
	if found, _ := filepath.Glob("/usr/lib/*/libosmcomp.so.5"); found == nil {
		testenv.Missing(t, "libosmcomp5")
	}
	s, folder := up(t, "isr9024"), t.TempDir()
	ibis, other := filepath.Join(folder, "ibis"), filepath.Join(folder, "other")
	if output, err := exec.Command(testenv.Program(t, "cc"), "-o", ibis, "testdata/hasty.c", "-l:libosmcomp.so.5", "-pthread").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if err := os.Link(ibis, other); err != nil {
		t.Fatal(err)
	}
	match(t, s.Run("exec", ibis, "later"), `^signalled$`)
	match(t, s.Run("exec", other), `^timed out$`)
}

func TestExec(t *testing.T) {
	t.Parallel()
	s := up(t, "isr9024-m")
	refused := func(l *harness.Lab, want string, args ...string) {
		t.Helper()
		if result := l.Try(append([]string{"exec"}, args...)...); result.Status != 1 || !strings.Contains(result.Stderr, want) {
			t.Errorf("want %q, got %+v", want, result)
		}
	}
	refused(harness.New(t), "start one with `isrsim up`", "ibstat")
	refused(s.Lab, "h24", "--host", "h244", "ibstat")
	refused(s.Lab, "install the package infiniband-diags", "ibnothing")
	refused(s.Lab, "as separate words", "ibstat -l")
	refused(s.Lab, "need verbs", "ibv_nothing")

	work := t.TempDir()
	command := s.Command("exec", "--host", "H7", "--", "sh", "-c", "cat; ibstatus | grep -c ACTIVE; smpquery -D nodedesc 0; exit 7")
	command.Dir, command.Stdin, command.Env = work, strings.NewReader("typed\n"), append(command.Env, "PATH=/usr/bin:/bin")
	output, _ := command.Output()
	match(t, string(output), `^typed\n1\n.*\.h7 HCA-1$`)
	if litter, _ := os.ReadDir(work); command.ProcessState.ExitCode() != 7 || len(litter) > 0 {
		t.Errorf("exit status %d, and left %v", command.ProcessState.ExitCode(), litter)
	}

	count(t, s.sh("for i in $(seq 200); do smpquery -D nodeinfo 0,1 & done; wait"), `NodeType:\.+Switch`, 200)

	// A cache with a space in its path, first without a compiler.
	cache := filepath.Join(t.TempDir(), "my cache")
	fresh := s.For(t)
	fresh.Env = []string{"XDG_CACHE_HOME=" + cache, "CC=no-such-compiler"}
	refused(fresh, "install one (on Debian, gcc and libc6-dev)", "ibstat")
	fresh.Env = fresh.Env[:1]
	match(t, fresh.Run("exec", "ibstat"), `State: Active`)

	// A release package needs no compiler.
	release := t.TempDir()
	built, _ := filepath.Glob(filepath.Join(cache, "isrsim", "*"))
	packaged := fresh.Command("exec", "ibstat")
	packaged.Env = append(packaged.Env, "CC=no-such-compiler")
	program := filepath.Join(release, "bin", "isrsim")
	if output, err := exec.Command("sh", "-ec", `install -D "$1" "$2"; mkdir "$4"; mv "$3" "$4/isrsim"`, "-",
		packaged.Path, program, built[0], filepath.Join(release, "lib")).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	packaged.Path = program
	if output, err := packaged.CombinedOutput(); err != nil || !strings.Contains(string(output), "State: Active") {
		t.Errorf("with %s beside the program: %v\n%s", library.Name, err, output)
	}

	server := s.daemon("h2", "ibping", "-S")
	ping := s.place("h2").expand("ibping -f -c 1 $LID")
	harness.Eventually(t, "h2 answers", func() bool { return strings.Contains(s.try(ping), "1 received") })
	s.Run("down")
	_ = server.Wait()
	if !strings.Contains(server.ProcessState.String(), syscall.SIGTERM.String()) {
		t.Errorf("a daemon whose lab stopped ended with: %v", server.ProcessState)
	}
}

// shimmed prepares a program under ibsim-run, which litters its working folder.
func shimmed(s site, name, host string, command ...string) *exec.Cmd {
	s.t.Helper()
	prepared := s.Command()
	prepared.Path = testenv.Program(s.t, "ibsim-run")
	prepared.Args = append([]string{prepared.Path, testenv.Program(s.t, command[0])}, command[1:]...)
	prepared.Dir = s.t.TempDir()
	prepared.Env = append(prepared.Env, "IBSIM_SOCKNAME="+name, "SIM_HOST="+host, "OSM_CACHE_DIR=.", "OSM_TMP_DIR=.")
	return prepared
}

func TestIbsimRun(t *testing.T) {
	t.Parallel()
	name := "isrsim-test-" + rand.Text()
	s := up(t, "isr9024", "--sm", "none", "--ibsim="+name)
	run := func(host string, command ...string) string {
		output, _ := shimmed(s, name, host, command...).CombinedOutput()
		return string(output)
	}
	manager := s.start(shimmed(s, name, "h1", "opensm", "-f", "opensm.log"))
	harness.Eventually(t, "OpenSM has brought the subnet up", func() bool {
		return s.Status().ActiveHosts == 24 && strings.Contains(run("h2", "saquery", "-l", "h2"), "SA_ERR_NO_RESOURCES")
	})
	count(t, run("h2", "ibnetdiscover"), `^Ca\t`, 24)
	match(t, run("h3 HCA-1", "smpquery", "-D", "nodedesc", "0"), `\.h3 HCA-1$`)
	match(t, run("h2", "ibstat"), `State: Active`)
	match(t, run("h2", "sminfo"), `SMINFO_MASTER`)
	match(t, run("h2", "smpquery", "-D", "nodeinfo", "0,2"), `node info query failed`)
	match(t, run("h99", "ibstat"), `failed`)
	match(t, run("h2", "saquery", "NR", s.place("h5").lid), `NodeDescription\.+h5 HCA-1`)
	// OpenSM's own shim cuts the table, so no asker may be given it.
	match(t, s.try("saquery"), `\AERROR: .*SA_ERR_NO_RESOURCES`)
	match(t, s.Run("events"), `too long for ibsim's shim`)
	match(t, s.Run("events"), `SIM_HOST="h99" is no host`)

	kill(manager)
	harness.Eventually(t, "IsSM has gone with OpenSM", func() bool { return !strings.Contains(s.sh("smpquery -D portinfo 0"), "IsSM\n") })
	match(t, harness.New(t).Try("up", "--detach", "isr9024", "--ibsim="+name).Stderr, `choose another name with --ibsim=NAME`)
}

func TestTheShimIsGivenNoCutTable(t *testing.T) {
	t.Parallel()
	name := "isrsim-test-" + rand.Text()
	s := up(t, "isr9024-m", "--ibsim="+name)
	output, _ := shimmed(s, name, "h2", "saquery").CombinedOutput()
	match(t, string(output), `\AERROR: .*SA_ERR_NO_RESOURCES`)
}

// BenchmarkIbnetdiscover is to take at most 5 times as long with --devices as without.
func BenchmarkIbnetdiscover(b *testing.B) {
	s := up(b, "../../../examples/labs/hosts-3456.yaml")
	for _, way := range bothWays {
		b.Run(way, func(b *testing.B) {
			for b.Loop() {
				s.Run("exec", way, "ibnetdiscover")
			}
		})
	}
}
