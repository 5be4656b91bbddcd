// Package labfiles checks lab files, dumps and exports against the tools that make and read them.
package labfiles

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/files/topofile"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

func TestMain(m *testing.M) { harness.Main(m) }

func discover(t *testing.T, l *harness.Lab, flags ...string) string {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("exec needs Linux")
	}
	return l.Run(append([]string{"exec", "--", testenv.Program(t, "ibnetdiscover")}, flags...)...)
}

// links describes each end of each link. A handwritten file has no GUIDs, LIDs or rates to compare.
func links(t *testing.T, dump string, handwritten bool) (ends []string) {
	t.Helper()
	dump, _ = topofile.SeparateStreams(dump)
	graph, err := topofile.Parse("dump", dump)
	if err != nil {
		t.Fatal(err)
	}
	describe := func(port *topofile.Port) string {
		if handwritten {
			return fmt.Sprint(*port.Node.Description, port.Number)
		}
		return fmt.Sprintf("%.1s %s[%d] lid %d %q %s %s", port.Node.ID, cmp.Or(port.GUID, port.Node.GUID), port.Number, port.EndPort().LID,
			*port.Node.Description, cmp.Or(port.Width, mad.Width4X), port.Speed)
	}
	for _, node := range graph.Nodes {
		for port := range node.Links {
			ends = append(ends, describe(port)+" - "+describe(port.Peer))
		}
	}
	return slices.Sorted(slices.Values(ends))
}

func sameLinks(t *testing.T, got, want string, handwritten bool) {
	t.Helper()
	found, wanted := links(t, got, handwritten), links(t, want, handwritten)
	if len(found) != len(wanted) || len(wanted) == 0 {
		t.Fatalf("%d link ends, want %d", len(found), len(wanted))
	}
	for index := range wanted {
		if found[index] != wanted[index] {
			t.Fatalf("got  %s\nwant %s", found[index], wanted[index])
		}
	}
}

func write(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestDumpsGiveTheSameLinksBack(t *testing.T) {
	t.Parallel()
	samples, _ := filepath.Glob("../../../../shared/topologies/*-*.*")
	for _, path := range append(samples, "../../files/topofile/testdata/mixed.topo", "../../files/topofile/testdata/router.topo") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			dump, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			if !topofile.IsDump(string(dump)) {
				t.Skip("this is another tool's output")
			}
			l := harness.New(t)
			started := l.Try("up", "--detach", path)
			if started.Status != 0 {
				t.Fatal(started.Stderr)
			}
			got := discover(t, l)
			if strings.Contains(started.Stderr, "no link leads") {
				// An excerpt: one port sees only its own island.
				found, wanted := links(t, got, false), links(t, string(dump), false)
				if len(found) == 0 || slices.ContainsFunc(found, func(end string) bool { return !slices.Contains(wanted, end) }) {
					t.Errorf("%q are not among %q", found, wanted)
				}
				return
			}
			sameLinks(t, got, string(dump), filepath.Ext(path) == ".net")
		})
	}
}

const damaged = `format: 1
fat_tree: {spines: 2, spine_model: isr9096, leaves: 3, leaf_model: isr9024d, uplinks: 2, hosts: 12}
chassis:
  sw2:
    slots: {fabric2: empty, line3: empty, line4: sRBD, line4/blade2: FCR}
    midplane:
      line1/chip2/1: {width: 1X}
`

func TestOwnDumpsAndSavedLabs(t *testing.T) {
	t.Parallel()
	first := harness.Up(t, write(t, "lab.yaml", damaged))
	want, saved := discover(t, first), filepath.Join(t.TempDir(), "saved.yaml")
	first.Run("save", saved)
	for name, path := range map[string]string{
		"grouped": write(t, "g", discover(t, first, "-g")), "ports": write(t, "p", discover(t, first, "-s", "-p")),
		"export": write(t, "e", first.Run("export")), "saved": saved,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := harness.Up(t, path)
			sameLinks(t, discover(t, l), want, false)
			harness.Contains(t, l.Run("validate", "--strict", "--json", path), `"isr9096": 2`, `"isr9024d": 3`)
		})
	}
}

func TestExportsLoadInOtherTools(t *testing.T) {
	t.Parallel()
	l := harness.Up(t, write(t, "lab.yaml", damaged))
	t.Run("dot", func(t *testing.T) {
		draw := exec.Command(testenv.Program(t, "dot"), "-Tplain")
		draw.Stdin = strings.NewReader(l.Run("export", "--format", "dot"))
		if out, err := draw.Output(); err != nil || strings.Count(string(out), "\nedge ") != 12+6 {
			t.Errorf("%v: %s", err, out)
		}
	})
	t.Run("ibsim", func(t *testing.T) {
		export := l.Run("export")
		environment := append(os.Environ(), fmt.Sprintf("IBSIM_SOCKNAME=isrsim-test-%d", os.Getpid()))
		peer := exec.CommandContext(t.Context(), testenv.Program(t, "ibsim"), "-s", "-n", write(t, "net", export))
		peer.Env = environment
		if err := peer.Start(); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = peer.Wait() })
		// Its client waits for the server by itself.
		client := exec.Command(testenv.Program(t, "timeout"), "60", testenv.Program(t, "ibsim-run"), testenv.Program(t, "ibnetdiscover"))
		client.Env, client.Dir = environment, t.TempDir()
		out, err := client.Output()
		if err != nil {
			t.Fatal(err)
		}
		sameLinks(t, string(out), export, true)
	})
}

func TestUpWarnsWhenFlashOverrulesTheFile(t *testing.T) {
	t.Parallel()
	l := harness.New(t)
	warnsWith := func(priority string, flags ...string) bool {
		t.Helper()
		file := write(t, "site.yaml", "format: 1\nbase: isr9024-m\nchassis:\n  sw1: {config: {sm: {priority: "+priority+"}}}\n")
		result := l.Try(append([]string{"up", file, "--detach", "--clock", "manual"}, flags...)...)
		l.Run("cli", "sw1", "config", "sm", "sm-info sweep-interval set 20")
		l.Run("down")
		return strings.Contains(result.Stderr, "--fresh")
	}
	if got := []bool{warnsWith("7"), warnsWith("7"), warnsWith("8"), warnsWith("8", "--fresh")}; !slices.Equal(got, []bool{false, false, true, false}) {
		t.Errorf("warned at first, again, after an edit, and with --fresh: %v", got)
	}
}
