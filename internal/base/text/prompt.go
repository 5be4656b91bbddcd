package text

import (
	"regexp"
	"sync"
)

// Prompt matches the prompts of common shells, which come along when a file is copied from a terminal.
const Prompt = `(?:\[[^\]\n]*@[^\]\n]*\] ?[$#%]|[\w.-]+@[\w.-]+[: ][^\n$#%]*[$#%]|PS [^\n>]*>|[A-Z]:\\[^\n>]*>|\$)`

var promptStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:` + Prompt + `|[\w.-]+:[~/][^\s$#%]* ?[$#%>]|bash-[\d.]+[$#])`)
})

func IsPrompt(line string) bool { return promptStart().MatchString(line) }
