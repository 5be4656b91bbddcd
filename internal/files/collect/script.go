package collect

import (
	"fmt"
	"math"
	"strings"
	"time"
)

// Script returns the same steps for sh, which needs timeout(1) beside the tools. It exits with 1 if there is no topology.
func Script(options Options) (string, error) {
	steps, err := stepsFor(options)
	if err != nil {
		return "", err
	}
	var script strings.Builder
	seconds := func(d time.Duration) int { return int(math.Ceil(d.Seconds())) }
	fmt.Fprintf(&script, `#!/bin/sh
# Gathers what "isrsim up FOLDER" needs. It only reads: it sends no Set and clears no counter.
mkdir "${1:?give a new folder for the output}" && cd "$1" || exit 1
PATH=$PATH:%[1]s
echo '%[2]s' > %[3]s
cat > helpers.sh <<'HELPERS'
%[6]sHELPERS
missing() { echo "$1" >> %[3]s; echo "warning: $1" >&2; }
part() { # name, tool, command, and an option for timeout
	echo "$1" >&2
	date -u '+# isrsim collect %[4]d: taken %%Y-%%m-%%dT%%H:%%M:%%S.%%3NZ' | sed 's/\.[^0-9]*3*N*Z$/Z/' > "$1.txt"
	timeout $4 -k 1 %[5]d sh -c ". ./helpers.sh; $3" >> "$1.txt" 2> "$1.warnings.txt"
	status=$?
	[ "$(head -n 2 "$1.txt" | wc -l)" -gt 1 ] || rm "$1.txt"
	[ -s "$1.warnings.txt" ] || rm "$1.warnings.txt"
	case $status in
	%[7]d) missing "$1: $2 is not installed" ;;
	124 | 137) missing "$1: $2 did not end within %[5]d s" ;;
	*) [ $status = 0 ] || { [ $status = 1 ] && [ -s "$1.txt" ]; } && return; missing "$1: $2 failed (exit status $status); see $1.warnings.txt" ;;
	esac
	false
}
`, sbin, notesHeading, notesName, layoutVersion, seconds(options.Timeout), helpers, notInstalled)
	for _, s := range steps {
		if s.name == secondSample {
			script.WriteString("wait\n")
		}
		fmt.Fprintf(&script, "part %s %s '%s'", s.name, s.tool, s.line)
		switch {
		case s.atTerminal:
			script.WriteString(" --foreground")
		case s.givesTopology():
			fmt.Fprintf(&script, " && [ -s %s.txt ] && usable=yes", s.name)
		case s.name == firstSample:
			fmt.Fprintf(&script, " && { sleep %d & }", seconds(options.Interval))
		}
		script.WriteString("\n")
	}
	fmt.Fprintf(&script, `rm -f helpers.sh %s
[ -n "$usable" ] || { echo 'there is no topology, so no twin can be built; the tools need an InfiniBand port, and usually root' >&2; exit 1; }
`, cacheName)
	return script.String(), nil
}
