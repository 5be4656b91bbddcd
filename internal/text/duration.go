package text

import (
	"strconv"
	"strings"
	"time"
)

// Day is the unit that ParseDuration adds.
const Day = 24 * time.Hour

// ParseDuration reads a time that is not negative. It may start with days: 500ms, 1h30m, 2d12h.
func ParseDuration(written string) (span time.Duration, valid bool) {
	days, rest, hasDays := strings.Cut(written, "d")
	if !hasDays {
		days, rest = "0", days
	} else if rest == "" {
		rest = "0"
	}
	count, daysErr := strconv.ParseUint(days, 10, 16)
	span, restErr := time.ParseDuration(rest)
	total := time.Duration(count)*Day + span
	return total, daysErr == nil && restErr == nil && span >= 0 && total >= 0
}
