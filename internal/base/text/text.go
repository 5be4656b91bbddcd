// Package text handles what users and dumps supply: it reads their files, compares
// their names, and keeps both from acting on a terminal or a log.
package text

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable returns s with every control character and stray byte written as an escape such as \x1b.
func Printable(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' }) {
		return s
	}
	var safe strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if unicode.IsPrint(r) && (r != utf8.RuneError || size > 1) {
			safe.WriteRune(r)
		} else {
			quoted := strconv.QuoteToASCII(s[:size])
			safe.WriteString(quoted[1 : len(quoted)-1])
		}
		s = s[size:]
	}
	return safe.String()
}

// Count returns a number with its noun, which takes an s unless the number is 1.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Within reports whether a name is outer or lies inside it, as sw1/line3/7 does in sw1/line3, in any letter case.
func Within(name, outer string) bool {
	return (len(name) == len(outer) || len(name) > len(outer) && name[len(outer)] == '/') && strings.EqualFold(name[:len(outer)], outer)
}

// CompareNames puts the numbers within names in order: line2 comes before line10.
func CompareNames(a, b string) int {
	for x, y := a, b; x != "" && y != ""; {
		restX, restY := afterDigits(x), afterDigits(y)
		if len(restX) == len(x) || len(restY) == len(y) {
			if x[0] != y[0] {
				return cmp.Compare(x[0], y[0])
			}
			x, y = x[1:], y[1:]
			continue
		}
		first, second := strings.TrimLeft(x[:len(x)-len(restX)], "0"), strings.TrimLeft(y[:len(y)-len(restY)], "0")
		if order := cmp.Or(len(first)-len(second), cmp.Compare(first, second)); order != 0 {
			return order
		}
		x, y = restX, restY
	}
	return cmp.Or(len(a)-len(b), cmp.Compare(a, b))
}

// afterDigits is strings.TrimLeft, which would spend most of a sort on building its set of digits.
func afterDigits(s string) string {
	for s != "" && '0' <= s[0] && s[0] <= '9' {
		s = s[1:]
	}
	return s
}
