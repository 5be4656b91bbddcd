package twin

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/isrsim/isrsim/internal/test/harness"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

var confs = flag.Int("confs", 6, "how many partitions.conf files to generate")

func generateConf(random *rand.Rand, guids []string) string {
	var conf strings.Builder
	for range 1 + random.IntN(5) {
		conf.WriteString(pick(random, []string{"Default=0x7fff", "Default", "Store=0x0005", "Store = 5", "Store", "0x8005", "7", "a=010", "b=0x0001", "c", "=0x0102", "d=0"}))
		for range random.IntN(3) {
			conf.WriteString(pick(random, []string{",ipoib", " , ipoib", ", defmember=full", ",defmember=lim", ",def=both", ",indx0", ",mtu=3", ",rate=2", ",sl=2", ",ip", ",odd"}))
		}
		conf.WriteString(pick(random, []string{":", " : ", " :\n  "}))
		for index := range 1 + random.IntN(4) {
			if index > 0 {
				conf.WriteString(pick(random, []string{",", ", ", ",\n  ", " # a comment; ALL=full\n  "}))
			}
			conf.WriteString(pick(random, slices.Concat(guids, []string{"ALL", "ALL", "ALL_CAS", "ALL_SWITCHES", "ALL_ROUTERS", "SELF", "SELF", "NONE", "0x123456789"})))
			conf.WriteString(pick(random, []string{"", "", "=full", " = full", "=limited", "=limi", "=both", "=f", "=odd"}))
		}
		if random.IntN(25) == 0 {
			conf.WriteString(", h2")
		}
		conf.WriteString(pick(random, []string{";\n", " ;\n\n", "; # a comment\n", "; "}))
	}
	return conf.String() + "\n"
}

var (
	anyKey    = regexp.MustCompile(`\b0x[0-9a-f]{4}\b`)
	groupLine = regexp.MustCompile(`(?m)^\s*(?:MGID|Mtu|pkey|Rate|SL)\.+(\S+)`)
)

// keysAndGroups returns the keys of each end port, with the first one first, and the multicast groups if the SA can be reached.
func keysAndGroups(l *harness.Lab, lids int) string {
	printed := l.Run("exec", "--", "sh", "-c", fmt.Sprintf("PATH=$PATH:/usr/sbin; for lid in $(seq %d); do smpquery pkeys $lid; done; if smpquery -D pkeys 0 | grep -q '^ *0: 0xffff'; then saquery -g; fi", lids))
	parts := strings.Split(printed, "pkeys capacity")
	var lines []string
	for lid, table := range parts[:len(parts)-1] {
		keys := slices.DeleteFunc(anyKey.FindAllString(table, -1), func(key string) bool { return key == "0x0000" })
		slices.Sort(keys[min(1, len(keys)):])
		lines = append(lines, fmt.Sprint(lid+1, keys))
	}
	for _, record := range strings.Split(parts[len(parts)-1], "dump:")[1:] {
		lines = append(lines, strings.Join(strings.Fields(strings.Join(groupLine.FindAllString(record, -1), "")), " "))
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

func TestPartitionsConfMeansWhatItDoesToOpenSM(t *testing.T) {
	t.Parallel()
	opensm := testenv.Program(t, "opensm")
	const small, lids = "format: 1\nchassis: {sw1: {model: switch-4-ddr, chip: {guid: 0x0002c90200000010}}}\n" +
		"hosts: {h1: {guid: 0x0002c90300000100}, h2: {guid: 0x0002c90300000200}, h3: {guid: 0x0002c90300000300}}\ncables:\n  sw1/[1-3]: h[1-3]/1\n", 4
	guids := []string{"0x0002c90200000010", "0x0002c90300000101", "0x2c90300000201", "783964675506945"}
	for seed := range uint64(*confs) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			conf := generateConf(rand.New(rand.NewPCG(seed, 5)), guids)
			path := write(t, "partitions.conf", conf)
			original := up(t, write(t, "small.yaml", small), "--sm", "none")
			original.Daemon("h1", opensm, "-P", path, "--log_file", filepath.Join(t.TempDir(), "log"))
			harness.Eventually(t, "OpenSM has set the subnet up", func() bool { return original.Status().ActiveHosts == 3 })
			topology := original.Run("exec", "--", testenv.Program(t, "ibnetdiscover"))
			if err := os.WriteFile(filepath.Join(filepath.Dir(path), "topology"), []byte(topology), 0o600); err != nil {
				t.Fatal(err)
			}
			if got, want := keysAndGroups(up(t, filepath.Dir(path)), lids), keysAndGroups(original, lids); got != want {
				t.Errorf("%s\ngives the twin\n%s\nand with OpenSM\n%s", conf, got, want)
			}
		})
	}
}
