package names

import (
	"regexp"
	"strings"
	"sync"
)

// rewrite is one way in which a name is printed, and how the lab writes it.
type rewrite struct {
	printed *regexp.Regexp
	own     string
}

// rewrites compiles its patterns at their first use, which keeps that work out of each start of the program.
func rewrites(pairs ...string) func(string) string {
	compiled := sync.OnceValue(func() (all []rewrite) {
		for index := 0; index < len(pairs); index += 2 {
			all = append(all, rewrite{regexp.MustCompile("(?i)" + pairs[index]), pairs[index+1]})
		}
		return all
	})
	return func(name string) string {
		for _, each := range compiled() {
			name = each.printed.ReplaceAllString(name, each.own)
		}
		return name
	}
}

// Unwrap takes off what host tools print around a node's name or address, and puts a port's number after a slash.
// A port in brackets has lost them if the name has been through Expand.
var Unwrap = rewrites(
	`[\s\p{Zs}]+`, " ",
	`^ |[ :]+$`, "",
	`["}]\[?(\d+)\]?$`, "/$1", // "S-0008f104003f0002"[16], {0x0008f104003f0002}[16]
	`\[(\d+)\]$`, "/$1",
	` port(?:num)? (\d+)$`, "/$1",
	`["{}]`, "",
	`^(?:port ?|node ?)?guid:? |^gid:? `, "",
	`^[SH]-([[:xdigit:]]{16})(\d+)$`, "0x$1/$2",
	`^[SH]-([[:xdigit:]]{16})\b`, "0x$1",
	`^lid:? (\d+)-\d+`, "lid:$1", // the LIDs of a port with an LMC
	`^lid:? `, "lid:",
)

var wordsToPath = rewrites(
	`\bspine\b`, "fabric",
	`\bpower ?supply\b`, "psu",
	`\b(?:server blade|server|device bay)\b`, "blade",
	`\bonboard administrator\b`, "oa",
	`(\pL) #?(\d+)\b`, "$1$2",
)

// Path writes a place that is given in words, such as Spine 1 Chip 2 or Power Supply #3, as the lab does: fabric1/chip2, psu3.
func Path(words string) string { return strings.ReplaceAll(wordsToPath(words), " ", "/") }
