//go:build linux

// Package sa_test holds the embedded SA to OpenSM's own tests, with OpenSM as the control.
package sa_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

func TestMain(m *testing.M) { harness.Main(m) }

const openSMHost = "h24"

// patientTimeout, in milliseconds, keeps a loaded machine from looking like a lost MAD.
const patientTimeout = "20000"

func tool(t *testing.T, lab *harness.Lab, name string, args ...string) string {
	t.Helper()
	return lab.Run(append([]string{"exec", "--", testenv.Program(t, name)}, args...)...)
}

// members counts the ports in the broadcast group, as the SA in charge knows them.
func members(t *testing.T, lab *harness.Lab) int {
	t.Helper()
	return strings.Count(lab.Try("exec", "--", testenv.Program(t, "saquery"), "--smkey", "1", "MCMR").Stdout, "PortGid")
}

// startOpenSM runs OpenSM until every host has joined its broadcast group. With
// QoS on it keeps the virtual lane tables, which it otherwise reports as zero.
func startOpenSM(t *testing.T, lab *harness.Lab) (stop func()) {
	t.Helper()
	_, stop = lab.Daemon(openSMHost, testenv.Program(t, "opensm"), "--qos", "-d2", "--timeout", patientTimeout)
	hosts := lab.Status().Hosts
	harness.Eventually(t, "OpenSM has brought the subnet up", func() bool { return strings.Contains(openSMLog(lab), "SUBNET UP") })
	harness.Eventually(t, "all hosts have joined", func() bool { return members(t, lab) == hosts })
	if errors := regexp.MustCompile(`.*ERR .*`).FindAllString(openSMLog(lab), 5); errors != nil {
		t.Errorf("OpenSM logged errors:\n%s", strings.Join(errors, "\n"))
	}
	return stop
}

func openSMLog(lab *harness.Lab) string {
	log, _ := os.ReadFile(filepath.Join(lab.Dir, "hosts", openSMHost, "opensm.log"))
	return string(log)
}

// startFlow starts one of osmtest's flows, and returns the function that waits for it to pass.
func startFlow(t *testing.T, lab *harness.Lab, flow, timeout string) (wait func()) {
	t.Helper()
	var output strings.Builder
	command := lab.Command("exec", "--", testenv.Program(t, "osmtest"), "-f", flow, "-t", timeout,
		"-i", filepath.Join(lab.Dir, "inventory"), "-l", filepath.Join(lab.Dir, "osmtest-"+flow+".log"))
	// Flow q writes its tables to the working folder.
	command.Dir, command.Stdout, command.Stderr = lab.Dir, &output, &output
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- command.Wait() }()
	return func() {
		t.Helper()
		if err := <-ended; err != nil || !regexp.MustCompile(`OSMTEST: TEST ".*" PASS`).MatchString(output.String()) {
			t.Errorf("flow %s: %v\n%s", flow, err, &output)
		}
	}
}

func TestBothSAsPassTheSameTests(t *testing.T) {
	t.Parallel()
	for name, managers := range map[string]string{"embedded": "auto", "OpenSM": "none"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			up := func(preset string) *harness.Lab {
				lab := harness.Up(t, preset, "--sm", managers)
				if managers == "none" {
					startOpenSM(t, lab)
				}
				return lab
			}
			large := up("isr9096")
			// Flow s mostly waits for leases to expire, so the clock has to be the real one.
			defer startFlow(t, large, "s", patientTimeout)()

			// Flow q asks once for each pair of a chip's ports, so it gets a lab of one chip.
			small := up("isr9024-m")
			startFlow(t, small, "c", patientTimeout)()
			startFlow(t, small, "q", patientTimeout)()
			startFlow(t, large, "c", patientTimeout)()
			if managers == "none" {
				// OpenSM leaves two wrong requests of flow v unanswered, so the time-out has to be short.
				// The flow asks for each pair's path, and on the small lab has few chances to miss it.
				defer startFlow(t, small, "v", "1000")()
			} else {
				startFlow(t, large, "v", patientTimeout)()
			}
			checkReports(t, large)
		})
	}
}

// checkReports also runs the multicast flow, as the cause of reports 66 and 67.
func checkReports(t *testing.T, lab *harness.Lab) {
	program := filepath.Join(t.TempDir(), "subscriber")
	if _, err := os.Stat("/usr/include/infiniband/umad_sa.h"); err != nil {
		testenv.Missing(t, "libibumad-dev")
	}
	if output, err := exec.Command(testenv.Program(t, "cc"), "-o", program, "testdata/subscriber.c", "-libumad").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	subscriber := harness.StartTerminal(t, lab.Command("exec", "--host", "h2", "--", program))
	subscriber.Expect(`(subscribed to 6\d\s+){4}`)

	gid := regexp.MustCompile(`fe80::\S+`).FindString(lab.Run("exec", "--host", "h50", "--", testenv.Program(t, "ibaddr")))
	if gid == "" {
		t.Fatal("ibaddr shows no GID")
	}
	lab.Run("unplug", "h50/1")
	subscriber.Expect("65 " + gid)
	lab.Run("plug", "h50/1")
	subscriber.Expect("64 " + gid)
	// This group is one that flow m makes and deletes.
	startFlow(t, lab, "m", patientTimeout)()
	subscriber.Expect("66 ff12:a01c:fe80::1234:5678")
	subscriber.Expect("67 ff12:a01c:fe80::1234:5678")
}

func TestASlowHostShowsEverywhere(t *testing.T) {
	t.Parallel()
	lab := harness.Up(t, "isr9096", "--clock", "manual")
	lab.Run("fault", "add", "dead-lanes", "h7/1")
	harness.Contains(t, lab.Run("wait"), "96 of 96 hosts Active, 1 without IPoIB")
	harness.Contains(t, lab.Run("events"), "IPoIB is down", "the port runs at 2.5 Gb/s")
	harness.Contains(t, lab.Run("cli", "sw1", "multicast refused show"), "h7 HCA-1")
	if got := members(t, lab); got != 95 || lab.Status().JoinedHosts != 95 {
		t.Errorf("saquery shows %d members and status %d, want 95", got, lab.Status().JoinedHosts)
	}
}
