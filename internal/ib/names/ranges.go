// Package names reads the ways in which users name things beside their plain names: ranges, GUIDs and LIDs.
package names

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/internal/ib/mad"
)

const (
	// maxInRange is how many names one pattern can stand for: as many as a subnet has LIDs.
	maxInRange = int(mad.LastUnicastLID)
	maxPattern = 256
)

// Expand returns the names that a pattern such as sw[1-2]/line[1,3]/[01-24]
// stands for. The last range varies fastest.
func Expand(pattern string) ([]string, error) {
	if len(pattern) > maxPattern {
		return nil, fmt.Errorf("%.40q… is longer than %d characters", pattern, maxPattern)
	}
	names := []string{""}
	for rest := pattern; rest != ""; {
		literal, after, ranged := strings.Cut(rest, "[")
		numbers := []string{""}
		rest = ""
		if ranged {
			list, after, closed := strings.Cut(after, "]")
			if !closed {
				return nil, fmt.Errorf("%q has a [ without a ]", pattern)
			}
			var err error
			numbers, err = expandList(list, maxInRange/len(names))
			if err != nil {
				return nil, fmt.Errorf("in %q, %w", pattern, err)
			}
			rest = after
		}
		longer := make([]string, 0, len(names)*len(numbers))
		for _, name := range names {
			for _, number := range numbers {
				longer = append(longer, name+literal+number)
			}
		}
		names = longer
	}
	return names, nil
}

func expandList(list string, most int) ([]string, error) {
	var numbers []string
	for item := range strings.SplitSeq(list, ",") {
		from, to, isRun := strings.Cut(item, "-")
		if !isRun {
			to = from
		}
		from = strings.TrimSpace(from)
		first, errFirst := strconv.ParseUint(from, 10, 30)
		last, errLast := strconv.ParseUint(strings.TrimSpace(to), 10, 30)
		switch {
		case errFirst != nil || errLast != nil:
			return nil, fmt.Errorf("%q is neither a number nor a run such as 1-24", item)
		case last < first:
			return nil, fmt.Errorf("%s runs backwards; write %d-%d", item, last, first)
		case len(numbers)+int(last-first) >= most:
			return nil, fmt.Errorf("the ranges stand for more than %d names", maxInRange)
		}
		for number := first; number <= last; number++ {
			digits := strconv.FormatUint(number, 10)
			numbers = append(numbers, strings.Repeat("0", max(0, len(from)-len(digits)))+digits)
		}
	}
	return numbers, nil
}

// ExpandAll returns the names that several patterns stand for.
func ExpandAll(patterns []string) (names []string, err error) {
	for _, pattern := range patterns {
		expanded, err := Expand(pattern)
		if err != nil {
			return nil, err
		}
		names = append(names, expanded...)
		if len(names) > maxInRange {
			return nil, fmt.Errorf("the ranges stand for more than %d names", maxInRange)
		}
	}
	return names, nil
}

// listItem ends at a comma that is not within a range.
var listItem = regexp.MustCompile(`(?:\[[^\]]*\]|[^,])+`)

// SplitList cuts a list such as h1,h[3,5] at the commas between its patterns.
func SplitList(list string) []string { return listItem.FindAllString(list, -1) }
