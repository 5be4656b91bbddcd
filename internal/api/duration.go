package api

import (
	"fmt"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/isrsim/isrsim/internal/text"
)

// longestDuration limits any one span of virtual time.
const longestDuration = 366 * text.Day

// Duration is a span of time that travels as text, such as "1h30m" or "2d".
type Duration time.Duration

func (d Duration) String() string               { return time.Duration(d).String() }
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads Go's notation, with whole days in front if wanted.
func (d *Duration) UnmarshalText(written []byte) error {
	if total, valid := text.ParseDuration(string(written)); valid && total <= longestDuration {
		*d = Duration(total)
		return nil
	}
	return fmt.Errorf("%.40q is not a duration from 0s to %dd; write it like 500ms, 5m, 1h30m or 2d", written, longestDuration/text.Day)
}

// Set and Type let a Duration be a command's flag.
func (d *Duration) Set(value string) error { return d.UnmarshalText([]byte(value)) }
func (d *Duration) Type() string           { return "duration" }

// Schema describes the type for OpenAPI.
func (Duration) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Description: "A span of time, such as 500ms, 5m, 1h30m or 2d"}
}
