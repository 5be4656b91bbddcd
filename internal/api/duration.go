package api

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
)

const (
	day = 24 * time.Hour
	// longestDuration limits any one span of virtual time.
	longestDuration = 366 * day
)

// Duration is a span of time that travels as text, such as "1h30m" or "2d".
type Duration time.Duration

func (d Duration) String() string               { return time.Duration(d).String() }
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads Go's notation, with whole days in front if wanted.
func (d *Duration) UnmarshalText(text []byte) error {
	days, rest, hasDays := strings.Cut(string(text), "d")
	if !hasDays {
		days, rest = "0", days
	} else if rest == "" {
		rest = "0"
	}
	count, daysErr := strconv.ParseUint(days, 10, 16)
	span, restErr := time.ParseDuration(rest)
	if total := time.Duration(count)*day + span; daysErr == nil && restErr == nil && span >= 0 && total >= 0 && total <= longestDuration {
		*d = Duration(total)
		return nil
	}
	return fmt.Errorf("%.40q is not a duration from 0s to %dd; write it like 500ms, 5m, 1h30m or 2d", text, longestDuration/day)
}

// Set and Type let a Duration be a command's flag.
func (d *Duration) Set(text string) error { return d.UnmarshalText([]byte(text)) }
func (d *Duration) Type() string          { return "duration" }

// Schema describes the type for OpenAPI.
func (Duration) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Description: "A span of time, such as 500ms, 5m, 1h30m or 2d"}
}
