package loop

import (
	"fmt"
	"strconv"
	"strings"
)

// Pace is how many virtual seconds pass in one second of wall time.
type Pace float64

const (
	// Manual lets virtual time pass only when asked to.
	Manual Pace = 0
	// Real follows the wall clock.
	Real Pace = 1

	slowestPace Pace = 0.001
	fastestPace Pace = 10000
)

// ParsePace reads "real", "manual" or a factor such as "60x". "pause" is another word for manual.
func ParsePace(text string) (Pace, error) {
	switch lower := strings.ToLower(text); lower {
	case "real":
		return Real, nil
	case "manual", "pause":
		return Manual, nil
	default:
		digits, hasSuffix := strings.CutSuffix(lower, "x")
		factor, err := strconv.ParseFloat(digits, 64)
		if pace := Pace(factor); hasSuffix && err == nil && pace >= slowestPace && pace <= fastestPace {
			return pace, nil
		}
		return 0, fmt.Errorf("%q is not a clock: use real, manual or a factor from %v to %v", text, slowestPace, fastestPace)
	}
}

func (p Pace) String() string {
	switch p {
	case Manual:
		return "manual"
	case Real:
		return "real"
	default:
		return strconv.FormatFloat(float64(p), 'f', -1, 64) + "x"
	}
}
