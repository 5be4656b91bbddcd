package script

import (
	"encoding/json"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/isrsim/isrsim/internal/base/text"
)

// comparison is one such as ">= 90".
var comparison = regexp.MustCompile(`^\s*(<=|>=|==|!=|<|>|)\s*(-?\d{1,30}(?:\.\d{1,30})?)\s*$`)

// orders gives the results of a Cmp that each operator accepts.
var orders = map[string][]int{"<": {-1}, "<=": {-1, 0}, "": {0}, "==": {0}, "!=": {-1, 1}, ">=": {0, 1}, ">": {1}}

// Bound is a number, or comparisons with commas between them, all of which have to hold.
type Bound string

// UnmarshalText refuses what is no bound.
func (b *Bound) UnmarshalText(written []byte) error {
	if err := checkGrouping(string(written)); err != nil {
		return err
	}
	*b = Bound(written)
	if !b.valid() {
		return fmt.Errorf(`%.40q is not a number or a comparison such as "<= 500" or "> 0, < 10"`, written)
	}
	return nil
}

// valid wants an operator in each of several parts, or "> 1,096" would be two of them.
func (b Bound) valid() bool {
	parts := strings.Split(string(b), ",")
	return !slices.ContainsFunc(parts, func(part string) bool {
		found := comparison.FindStringSubmatch(part)
		return found == nil || found[1] == "" && len(parts) > 1
	})
}

var groupedDigits = regexp.MustCompile(`^\s*(?:<=|>=|==|!=|<|>)\s*-?\d(?:.*\d)?,\d`)

// checkGrouping refuses a comparison whose number has a thousands separator or a decimal comma.
func checkGrouping(expected string) error {
	if groupedDigits.MatchString(expected) {
		return fmt.Errorf("%.40q has a comma inside a number; write 1096 or 1.5, since commas join comparisons", expected)
	}
	return nil
}

// holds compares a number in JSON's form. It is exact for 64-bit counters.
func (b Bound) holds(number string) bool {
	const precision = 256
	got, _, err := big.ParseFloat(number, 10, precision, big.ToNearestEven)
	if err != nil || !b.valid() {
		return false
	}
	for part := range strings.SplitSeq(string(b), ",") {
		found := comparison.FindStringSubmatch(part)
		want, _, _ := big.ParseFloat(found[2], 10, precision, big.ToNearestEven)
		if !slices.Contains(orders[found[1]], got.Cmp(want)) {
			return false
		}
	}
	return true
}

// satisfies reports whether a JSON value is the expected one, or else meets it as a comparison.
func satisfies(value json.RawMessage, expected string) bool {
	if sameValue(value, expected) {
		return true
	}
	if strings.IndexAny(expected, "<>=!") != 0 {
		return false
	}
	if Bound(expected).valid() {
		return Bound(expected).holds(string(value))
	}
	other, unequal := strings.CutPrefix(expected, "!=")
	other = text.WithoutCurlyQuotes(strings.TrimSpace(other))
	// A number or a truth value differs from every text, so a mistyped one, such as 0x60 or True, would always pass.
	isNumberOrTruth := strings.IndexByte("-0123456789tf", value[0]) >= 0
	if isNumberOrTruth && !slices.Contains([]string{"true", "false", "null"}, other) {
		return false
	}
	return unequal && !sameValue(value, other)
}
