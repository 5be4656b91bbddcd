package text

import (
	"regexp"
	"sync"
)

// Pattern compiles a regular expression at its first use. One that is compiled when its package starts delays every command.
func Pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
