package collect

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// aliases gives each name and GUID another, the same in all files. They are counted up, so none can be worked back.
type aliases struct {
	blocks map[uint64]uint64
	names  map[string]int
	groups map[string]int
	texts  map[string]int
}

func newAliases() *aliases {
	return &aliases{blocks: map[uint64]uint64{}, names: map[string]int{}, groups: map[string]int{}, texts: map[string]int{}}
}

var (
	// These find descriptions by where the tools print them, so that a node which only one file shows is covered too.
	// Quotes within a description are not escaped, so each runs to the last one that fits. The first that matches a line counts.
	descriptions = []*regexp.Regexp{
		regexp.MustCompile(`^0x[0-9a-f]{16} "(.*?)" +\d* +\d+\[[ \d]*\] +==\([^"]*(?:"Port not available"|"(.*)")`),
		regexp.MustCompile(`^Switch 0x[0-9a-f]{16} (.*):`),
		regexp.MustCompile(`^(?:Switch|Ca|Rt|\[\d+\])[^#]*#[^"]*"(.*)"`),
		regexp.MustCompile(`^\w+icast m?lids .*? guid 0x[0-9a-f]{16} \((.*)\):`),
		regexp.MustCompile(` failed on switch '(.*)' `),
		regexp.MustCompile(` failed on (.*), (?:Lid|DR path) `),
		regexp.MustCompile(`^sysimgguid=\w+\s+# (.*)`),
		regexp.MustCompile(`"(.*)"`),
	}
	guids = regexp.MustCompile(`(0x|\(|[SHR]-|node |port )([0-9a-f]{9,16})\b`)
	// A group's address can hold an IP address or the end of a GUID. Its first three words say what kind it is.
	groups = regexp.MustCompile(`\b(ff1[0-9a-f]:[0-9a-f]{0,4}:[0-9a-f]{0,4}:)([0-9a-f:]+)`)
	// adapterName is the second word of a host's description, which says nothing of a site.
	adapterName = regexp.MustCompile(`^(?:HCA-\d|(?:mlx\d_|mthca|qib|hfi1_)\d+)$`)
)

func (a *aliases) rewrite(content string) string {
	var out strings.Builder
	out.Grow(len(content))
	for line := range strings.Lines(content) {
		if len(line) > len("0x0001 001 \n") || !strings.HasPrefix(line, "0x") { // else an entry of a table
			line = groups.ReplaceAllStringFunc(guids.ReplaceAllStringFunc(a.rename(line), a.guid), a.group)
		}
		out.WriteString(line)
	}
	return out.String()
}

func (a *aliases) rename(line string) string {
	for _, pattern := range descriptions {
		found := pattern.FindStringSubmatchIndex(line)
		for end := len(found) - 1; end > 1; end -= 2 {
			if from, to := found[end-1], found[end]; from >= 0 {
				line = line[:from] + a.name(line[from:to]) + line[to:]
			}
		}
		if found != nil {
			break
		}
	}
	return line
}

// name keeps the adapters of one host together.
func (a *aliases) name(description string) string {
	name, adapter := strings.TrimSpace(description), ""
	if words := strings.Fields(name); len(words) == 0 {
		return description
	} else if len(words) == 2 && adapterName.MatchString(words[1]) {
		name, adapter = words[0], " "+words[1]
	}
	if a.names[name] == 0 {
		a.names[name] = len(a.names) + 1
	}
	return "node" + strconv.Itoa(a.names[name]) + adapter
}

// guid keeps the maker's prefix, and the last byte, by which an adapter's ports count on from its node.
func (a *aliases) guid(match string) string {
	parts := guids.FindStringSubmatch(match)
	value, _ := strconv.ParseUint(parts[2], 16, 64) // the pattern has matched
	if value>>32 == 0 || value == 0xfe80<<48 {
		return match
	}
	if a.blocks[value>>8] == 0 {
		a.blocks[value>>8] = uint64(len(a.blocks) + 1)
	}
	const maker, serial = 0xffffff << 40, 0xa0 << 32
	return fmt.Sprintf("%s%0*x", parts[1], len(parts[2]), value&maker|serial|a.blocks[value>>8]<<8|value&0xff)
}

func (a *aliases) group(match string) string {
	parts := groups.FindStringSubmatch(match)
	if strings.HasSuffix(match, "ffff:ffff") { // the broadcast group
		return match
	}
	if a.groups[parts[2]] == 0 {
		a.groups[parts[2]] = len(a.groups) + 1
	}
	return fmt.Sprintf("%s:%x", parts[1], a.groups[parts[2]])
}
