package twin

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/files/labfile"
	"github.com/isrsim/isrsim/internal/ib/fabric"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	"github.com/isrsim/isrsim/internal/lab/traffic"
	"github.com/isrsim/isrsim/internal/test/harness"
)

var stories = flag.Int("stories", 3, "how many labs to change at random while the tools run")

// twoSpines has LIDs above 64, so that a table has a second block.
const twoSpines = "format: 1\nfat_tree: {spines: 2, spine_model: isr9024d-m, leaf_model: isr9024d, leaves: 3, uplinks: 2, hosts: 9}\n" +
	"hosts: {h6: {lid: 70}, h9: {lid: 71}}\nchassis: {sw2: {config: {sm: {enabled: false}}}}\n"

// mishap is something that happens to the original, and the kinds of fault that may stand for it in a twin.
// H is a host, L a leaf, and T one of its uplinks.
type mishap struct{ command, place, kinds string }

var mishaps = []mishap{
	{"fault add bad-cable H rate=3", "H/1", "bad-cable flapping-link"}, {"fault add bad-cable T rate=3", "T", "bad-cable flapping-link"},
	{"fault add dead-lanes H", "H/1", "dead-lanes flapping-link"}, {"fault add dead-lanes T", "T", "dead-lanes flapping-link"},
	{"fault add flapping-link H period=20s down=10s", "H/1", "flapping-link"}, {"fault add flapping-link T period=20s down=10s", "T", "flapping-link"},
	{"unplug H/1", "H/1", "flapping-link"}, {"unplug T", "T", "flapping-link"}, {"power cycle H", "H/1", "flapping-link"},
	{"fault add growing-counter T counter=VL15Dropped", "T", "growing-counter"},
	{"fault add hung-agent H", "H/1", "hung-agent"}, {"fault add hung-agent H class=pma", "H/1", "hung-agent"},
	{"fault add hung-agent T attribute=PortCounters", "T", "hung-agent"}, {"fault add hung-agent L/chip1 attribute=LFT", "", ""},
	{"fault add lost-table L/chip1", "", ""}, {"fault add lossy-agent L/chip1 attribute=LFT loss=80%", "", ""},
}

var (
	topologyTools = []string{"ibnetdiscover", "ibnetdiscover -s", "ibnetdiscover -g", "iblinkinfo", "iblinkinfo -l"}
	otherTools    = []string{
		"ibnetdiscover -p", "iblinkinfo --switches-only", "iblinkinfo --cas-only", "iblinkinfo -d", "iblinkinfo -D 0,1", "iblinkinfo -n 2", "iblinkinfo -l -D 0,1,24 -n 1 --all",
		"dump_fts", "dump_fts -n", "dump_fts -a", "dump_fts 1 8", "dump_fts -n 0 5", "dump_fts 66 71", "dump_fts -M", "ibroute -D 0,1", "ibroute 3", "ibroute -n 5 2 9",
		"ERRORS", "ERRORS", "ERRORS", "ERRORS --ca", "ERRORS --switch", "ERRORS -c", "ERRORS -s SymbolErrorCounter,VL15Dropped", "ERRORS --data -r", "ERRORS -D 0,1", "ERRORS --counters",
		"perfquery 2 24", "sminfo", "saquery -g",
	}
	// F is the file.
	redirections = []string{">> F 2>&1", ">> F 2>&1", ">> F 2> F.err", ">> F 2>/dev/null", "2>/dev/null | head -n 25 >> F", "2>&1 | head -c 1500 >> F"}
)

// story is a lab that is changed while the tools run on it.
type story struct {
	t        *testing.T
	random   *rand.Rand
	original *harness.Lab
	// sound is the same lab without any mishap, in which names are looked up.
	sound  labtest.Room
	folder string
	// allowed has the kinds of fault that each end of a link may have, and cutOff the pairs that were so at some time.
	allowed map[portID]string
	cutOff  map[[2]string]bool
	pulled  []string
}

type portID struct {
	node   mad.GUID
	number uint8
}

func idOf(room labtest.Room, port *fabric.Port) portID {
	for chip := range room.Chips {
		if port != nil && chip.Node() == port.Node() {
			return portID{chip.Identity.NodeGUID, port.Number()}
		}
	}
	return portID{}
}

func pick[T any](random *rand.Rand, all []T) T { return all[random.IntN(len(all))] }

func (s *story) change() {
	if len(s.pulled) > 0 && s.random.IntN(2) == 0 {
		s.do("plug " + s.pulled[0])
		s.pulled = s.pulled[1:]
	} else {
		m, leaf := pick(s.random, mishaps), fmt.Sprint("leaf", 1+s.random.IntN(3))
		names := strings.NewReplacer("LFT", "LFT", "VL15", "VL15", "H", fmt.Sprint("h", 2+s.random.IntN(8)), "L", leaf, "T", fmt.Sprint(leaf, "/", 23+s.random.IntN(2)))
		s.do(names.Replace(m.command))
		if m.place != "" {
			port := s.sound.Target(names.Replace(m.place)).Port
			s.allowed[idOf(s.sound, port)] += " " + m.kinds
			s.allowed[idOf(s.sound, port.Peer())] += " " + m.kinds
		}
		if strings.HasPrefix(m.command, "unplug") {
			s.pulled = append(s.pulled, names.Replace(m.place))
		}
	}
	s.do("advance " + pick(s.random, []string{"3s", "14s", "25s"}))
}

func (s *story) do(command string) {
	s.t.Log(command, s.original.Try(strings.Fields(command)...).Stderr)
	s.noteCutOff()
}

func (s *story) noteCutOff() {
	var reach traffic.Reachability
	decode(s.t, s.original.Try("reach", "--json").Stdout, &reach)
	for _, other := range s.sound.Hosts() {
		for _, down := range reach.Down {
			s.cutOff[[2]string{down.Host, other.Name}], s.cutOff[[2]string{other.Name, down.Host}] = true, true
		}
	}
	for _, broken := range reach.Breaks {
		for _, from := range broken.From {
			for _, to := range broken.To {
				s.cutOff[[2]string{from, to}] = true
			}
		}
	}
}

func (s *story) runTool(number int, tool, redirection string) {
	file := filepath.Join(s.folder, fmt.Sprint(s.random.IntN(100), "-", number))
	name, options, _ := strings.Cut(strings.Replace(tool, "ERRORS", "ibqueryerrors --skip-sl", 1), " ")
	line := fmt.Sprintf("%s -t %d %s %s", name, 100+s.random.IntN(100), options, redirection)
	s.t.Log(filepath.Base(file), line)
	if err := os.WriteFile(file, []byte(s.original.Status().Time.Format(time.UnixDate)+"\n"), 0o600); err != nil {
		s.t.Fatal(err)
	}
	s.original.Try("exec", "--", "sh", "-c", "PATH=$PATH:/usr/sbin; "+strings.ReplaceAll(line, " F", " "+file))
	s.noteCutOff()
}

func TestATwinInventsNothing(t *testing.T) {
	t.Parallel()
	for seed := range uint64(*stories) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			path := write(t, "tree.yaml", twoSpines)
			s := &story{
				t: t, random: rand.New(rand.NewPCG(seed, 27)), original: up(t, path), sound: open(t, path, false),
				folder: t.TempDir(), allowed: map[portID]string{}, cutOff: map[[2]string]bool{},
			}
			if s.random.IntN(2) == 0 {
				s.original.Run("cli", "sw1", "config", "sm", "sm-info mode set disable")
			}
			s.change()
			const runs = 9
			whole := s.random.IntN(runs)
			for number := range runs {
				if number == whole {
					s.runTool(number, pick(s.random, topologyTools), pick(s.random, redirections[:4]))
				} else {
					s.runTool(number, pick(s.random, slices.Concat(topologyTools[3:], otherTools)), pick(s.random, redirections))
				}
				if s.random.IntN(3) == 0 {
					s.change()
				} else {
					s.do("advance 7s")
				}
			}
			twin := open(t, s.folder, seed%2 == 0)
			t.Log(strings.ReplaceAll(fmt.Sprintf("%q\n%q", twin.Origin().Twin.Inferred, twin.Origin().Warnings), `" "`, "\n"))
			s.checkFaults(twin)
			s.checkValues(twin)
			s.checkPairs(twin)
		})
	}
}

func open(t *testing.T, path string, withoutSM bool) labtest.Room {
	t.Helper()
	spec, err := labfile.Open(nil, path)
	if err != nil {
		t.Fatal(err)
	}
	return labtest.New(t, spec, lab.Options{WithoutSM: withoutSM})
}

// checkFaults wants each at a link that had such a one. A host stands for its link, since it may be made up.
func (s *story) checkFaults(twin labtest.Room) {
	for _, fault := range twin.Origin().Faults {
		target := twin.Target(fault.Target)
		port := target.Port
		if target.Host != nil {
			port = target.Host.Chip().Node().Port(1)
		}
		if port == nil || !strings.Contains(s.allowed[idOf(twin, port)]+s.allowed[idOf(twin, port.Peer())], fault.Kind) {
			s.t.Errorf("the original never had %s at %s", fault.Kind, fault.Target)
		}
	}
}

var (
	tableLine   = regexp.MustCompile(`(?m)^Unicast lids .* guid (0x\w+) |^(0x\w{4}) (\d{3}) `)
	streamNoise = regexp.MustCompile(`(?:ibwarn: |SubnGet|\S*src/|[./]*libibnetdisc/).*\n`)
	filledIn    = regexp.MustCompile(`filled in for (\d+) route|tables of (\d+) switch`)
)

// checkValues reads the files in the simplest way. Each counter has to be in one, and each route too unless it is among those listed as filled in.
func (s *story) checkValues(twin labtest.Room) {
	var all string
	files, _ := filepath.Glob(s.folder + "/*")
	for _, file := range files {
		content, _ := os.ReadFile(file)
		all += streamNoise.ReplaceAllString(string(content), "") + "\n"
	}
	printed, guid := map[string]bool{}, ""
	for _, found := range tableLine.FindAllStringSubmatch(all, -1) {
		if found[1] != "" {
			guid = found[1]
		}
		printed[guid+found[2]+found[3]] = true
	}
	unlisted, lids := 0, 0
	for chip := range twin.Origin().Chips {
		for _, port := range chip.Ports {
			lids += min(int(port.LID), 1)
			for counter, value := range port.Counters {
				if !regexp.MustCompile(fmt.Sprintf(`port %d:.* == %d\b|\.\.%[2]d\n`, port.Number, value)).MatchString(all) {
					s.t.Errorf("no file has %v = %d for port %d of %v", counter, value, port.Number, chip.GUID)
				}
			}
		}
		for lid, port := range twin.Origin().Twin.Chips[chip.GUID].Routes {
			if port != mad.NoRoute && !printed[fmt.Sprintf("%v0x%04x%03d", chip.GUID, lid, port)] {
				unlisted++
			}
		}
	}
	for _, found := range filledIn.FindAllStringSubmatch(fmt.Sprint(twin.Origin().Twin.Inferred), -1) {
		routes, _ := strconv.Atoi(found[1])
		tables, _ := strconv.Atoi(found[2])
		unlisted -= routes + tables*lids
	}
	if unlisted > 0 {
		s.t.Errorf("%d routes are in no file, and not listed as filled in", unlisted)
	}
}

func (s *story) checkPairs(twin labtest.Room) {
	for _, from := range s.sound.Hosts() {
		for _, to := range s.sound.Hosts() {
			source, errSource := twin.Resolve(from.Name + "/1")
			sink, errSink := twin.Resolve(to.Name + "/1")
			if from == to || s.cutOff[[2]string{from.Name, to.Name}] {
				continue
			}
			if errSource != nil || errSink != nil {
				// A host that hung all along shows only as a stand-in.
				if hung := s.allowed[idOf(s.sound, from.Chip().Node().Port(1))] + s.allowed[idOf(s.sound, to.Chip().Node().Port(1))]; !strings.Contains(hung, "hung-agent") {
					s.t.Errorf("the twin lacks %s or %s", from.Name, to.Name)
				}
				continue
			}
			outcome := source.Port.Walk(fabric.Header{DLID: sink.Port.LID(), PKey: mad.DefaultPKey}, func(*fabric.Port) {})
			if outcome.Stop != fabric.Arrived || outcome.Port != sink.Port {
				s.t.Errorf("%s always reached %s, and in the twin stops at %s: %s", from.Name, to.Name, outcome.Port.Node().Name, outcome.Stop)
				return
			}
		}
	}
}
