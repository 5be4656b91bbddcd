package collect

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/internal/base/text"
)

// aliases gives each name and GUID another, the same in all files. They are counted up, so none can be worked back.
type aliases struct {
	blocks               numbering[uint64]
	names, groups, texts numbering[string]
}

// numbering counts from 1, in the order in which its keys are first met.
type numbering[K comparable] map[K]int

func (n *numbering[K]) of(key K) int {
	if *n == nil {
		*n = numbering[K]{}
	}
	if (*n)[key] == 0 {
		(*n)[key] = len(*n) + 1
	}
	return (*n)[key]
}

var (
	// These find descriptions by where the tools print them, so that a node which only one file shows is covered too.
	// Quotes within a description are not escaped, so each runs to the last one that fits. The first that matches a line counts.
	descriptions = []func() *regexp.Regexp{
		text.Pattern(`^0x[0-9a-f]{16} "(.*?)" +\d* +\d+\[[ \d]*\] +==\([^"]*(?:"Port not available"|"(.*)")`),
		text.Pattern(`^Switch 0x[0-9a-f]{16} (.*):`),
		text.Pattern(`^(?:Switch|Ca|Rt|\[\d+\])[^#]*#[^"]*"(.*)"`),
		text.Pattern(`^\w+icast m?lids .*? guid 0x[0-9a-f]{16} \((.*)\):`),
		text.Pattern(` failed on switch '(.*)' `),
		text.Pattern(` failed on (.*), (?:Lid|DR path) `),
		text.Pattern(`^sysimgguid=\w+\s+# (.*)`),
		text.Pattern(`"(.*)"`),
	}
	guids = text.Pattern(`(0x|\(|[SHR]-|node |port )([0-9a-f]{9,16})\b`)
	// A group's address can hold an IP address or the end of a GUID. Its first three words say what kind it is.
	groups = text.Pattern(`\b(ff1[0-9a-f]:[0-9a-f]{0,4}:[0-9a-f]{0,4}:)([0-9a-f:]+)`)
	// adapterName is the second word of a host's description, which says nothing of a site.
	adapterName = text.Pattern(`^(?:HCA-\d|(?:mlx\d_|mthca|qib|hfi1_)\d+)$`)
)

func (a *aliases) rewrite(content string) string {
	var out strings.Builder
	out.Grow(len(content))
	// The records of an SA repeat a few lines a hundred thousand times.
	rewritten := map[string]string{}
	for line := range strings.Lines(content) {
		if isEntry := len(line) <= len("0x0001 001 \n") && strings.HasPrefix(line, "0x"); isEntry {
			out.WriteString(line)
			continue
		}
		if rewritten[line] == "" {
			rewritten[line] = groups().ReplaceAllStringFunc(guids().ReplaceAllStringFunc(a.rename(line), a.guid), a.group)
		}
		out.WriteString(rewritten[line])
	}
	return out.String()
}

func (a *aliases) rename(line string) string {
	for _, pattern := range descriptions {
		found := pattern().FindStringSubmatchIndex(line)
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
	} else if len(words) == 2 && adapterName().MatchString(words[1]) {
		name, adapter = words[0], " "+words[1]
	}
	return "node" + strconv.Itoa(a.names.of(name)) + adapter
}

// guid keeps the maker's prefix, and the last byte, by which an adapter's ports count on from its node.
func (a *aliases) guid(match string) string {
	parts := guids().FindStringSubmatch(match)
	value, _ := strconv.ParseUint(parts[2], 16, 64) // the pattern has matched
	if value>>32 == 0 || value == 0xfe80<<48 {
		return match
	}
	const maker, serial = 0xffffff << 40, 0xa0 << 32
	return fmt.Sprintf("%s%0*x", parts[1], len(parts[2]), value&maker|serial|uint64(a.blocks.of(value>>8))<<8|value&0xff)
}

func (a *aliases) group(match string) string {
	parts := groups().FindStringSubmatch(match)
	if strings.HasSuffix(match, "ffff:ffff") { // the broadcast group
		return match
	}
	return fmt.Sprintf("%s:%x", parts[1], a.groups.of(parts[2]))
}
