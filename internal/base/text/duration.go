package text

import (
	"fmt"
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

// maxSpan limits any one span of virtual time.
const maxSpan = 366 * Day

// Span is a span of time that travels as text, such as "1h30m" or "2d".
type Span time.Duration

func (s Span) String() string               { return time.Duration(s).String() }
func (s Span) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads Go's notation, with whole days in front if wanted.
func (s *Span) UnmarshalText(written []byte) error {
	if total, valid := ParseDuration(string(written)); valid && total <= maxSpan {
		*s = Span(total)
		return nil
	}
	return fmt.Errorf("%.40q is not a duration from 0s to %dd; write it like 500ms, 5m, 1h30m or 2d", written, maxSpan/Day)
}

// Set and Type let a Span be a command's flag.
func (s *Span) Set(value string) error { return s.UnmarshalText([]byte(value)) }
func (s *Span) Type() string           { return "duration" }
